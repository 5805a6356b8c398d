#include "sass/input/control_notation.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace smsp {
namespace {

constexpr unsigned kLongestStall = 15;
constexpr unsigned kLongestTypedStall = 255;  // a trace need not pad a long wait with NOPs
constexpr unsigned kFullWaitMask = (1U << kScoreboardCounters) - 1;
constexpr std::uint8_t kKeplerSingleIssue = 0x20;
constexpr std::uint8_t kKeplerDualIssue = 0x04;

constexpr bool is_field_character(char c) { return is_word_character(c) || c == '-'; }

std::uint8_t parse_small(Scanner& scanner, int base, unsigned most, std::string_view what) {
  const Scanner start = scanner;
  const auto value = parse_unsigned(scanner.word(), base);
  if (!value || *value > most) start.fail(fmt::format("expected {} from 0 to {}", what, most));
  return static_cast<std::uint8_t>(*value);
}

std::uint8_t parse_counter(Scanner& scanner) {
  if (scanner.accept("-")) return Control::kNoCounter;
  return parse_small(scanner, 10, kScoreboardCounters - 1, "a scoreboard counter");
}

std::uint8_t parse_wait_digits(Scanner& scanner) {
  std::uint8_t mask = 0;
  while (is_field_character(scanner.peek())) {
    const char digit = scanner.peek();
    if (digit != '-' && (digit < '0' || digit >= '0' + kScoreboardCounters)) {
      scanner.fail("expected '-' or a scoreboard counter from 0 to 5");
    }
    if (digit != '-') mask |= 1U << (digit - '0');
    scanner.take(1);
  }
  return mask;
}

void parse_yield(Scanner& scanner, Control& control) {
  control.yield = scanner.accept("Y");
  control.dual = scanner.accept("D");
  if (!control.yield && !control.dual && !scanner.accept("-")) scanner.fail("expected 'Y' or '-'");
}

Control parse_cuassembler(Scanner& scanner) {
  Control control;
  scanner.expect("[");
  if (!scanner.sees("B")) scanner.until(":");  // older listings repeat the reuse flags here
  scanner.expect("B");
  control.wait_mask = parse_wait_digits(scanner);
  scanner.expect(":R");
  control.read_counter = parse_counter(scanner);
  scanner.expect(":W");
  control.write_counter = parse_counter(scanner);
  scanner.expect(":");
  parse_yield(scanner, control);
  scanner.expect(":S");
  control.stall = parse_small(scanner, 10, kLongestTypedStall, "a stall count");
  scanner.expect("]");
  return control;
}

/// maxas writes the same five fields, but a hexadecimal mask and counters from 1. Only these values give it away.
void refuse_maxas(const Scanner& scanner) {
  const std::string_view fields = scanner.rest().substr(0, 7);
  if (fields.size() < 7) return;
  if (is_letter(fields[0]) || is_letter(fields[1]) || fields[3] == '6' || fields[5] == '6') {
    scanner.fail(
        "this is maxas's notation, for Maxwell and Pascal, which are not modelled; compile for sm_70 or later");
  }
}

Control parse_triton(Scanner& scanner) {
  refuse_maxas(scanner);
  Control control;
  if (!scanner.accept("--")) control.wait_mask = parse_small(scanner, 10, kFullWaitMask, "a wait mask");
  scanner.expect(":");
  control.read_counter = parse_counter(scanner);
  scanner.expect(":");
  control.write_counter = parse_counter(scanner);
  scanner.expect(":");
  parse_yield(scanner, control);
  scanner.expect(":");
  control.stall = parse_small(scanner, 16, kLongestStall, "a hexadecimal stall count");
  return control;
}

/// T:G:D:S:nn gives bits 7 to 4 of the byte and then the low four. D stands for bit 5 being clear.
Control parse_kepler(Scanner& scanner) {
  unsigned byte = kKeplerSingleIssue;
  unsigned bit = 0x80;
  for (const std::string_view flag : {"T", "G", "D", "S"}) {
    if (scanner.accept(flag)) {
      byte ^= bit;
    } else if (!scanner.accept("-")) {
      scanner.fail(fmt::format("expected '{}' or '-'", flag));
    }
    scanner.expect(":");
    bit >>= 1;
  }
  return control_from_kepler_byte(byte | parse_small(scanner, 10, kLongestStall, "an idle count"));
}

void parse_scoreboard_annotation(Scanner& scanner, Control& control) {
  if (scanner.accept("req")) {
    scanner.expect("=");
    scanner.expect("{");
    do {
      control.wait_mask |= 1U << parse_small(scanner, 10, kScoreboardCounters - 1, "a scoreboard counter");
    } while (scanner.accept(","));
    scanner.expect("}");
    return;
  }
  const bool writes = scanner.accept("wr");
  if (!writes && !scanner.accept("rd")) scanner.fail("expected req, rd or wr");
  scanner.expect("=");
  (writes ? control.write_counter : control.read_counter) = parse_counter(scanner);
}

void parse_stall_annotation(Scanner& scanner, Control& control) {
  const bool yields = scanner.accept("WAIT");
  if (yields || scanner.accept("trans")) {
    const Scanner start = scanner;
    const auto stall = parse_unsigned(scanner.take_while(is_digit));
    if (!stall || *stall > kLongestStall) start.fail("expected a stall count from 0 to 15");
    control.stall = static_cast<std::uint8_t>(*stall);
    control.yield = yields;
    scanner.accept("_END_GROUP");
  } else if (scanner.word().empty()) {  // others, such as DRAIN and BARRIER_EXEMPT, give no stall count
    scanner.fail("expected an annotation such as ?trans1 or ?WAIT4_END_GROUP");
  }
}

bool starts_annotation(const Scanner& scanner) {
  const std::string_view ahead = scanner.rest();
  return ahead.size() > 1 && (ahead[0] == '&' || ahead[0] == '?') && is_letter(ahead[1]);
}

}  // namespace

std::optional<WrittenControl> accept_control_prefix(Scanner& scanner) {
  Scanner ahead = scanner;
  const std::string_view code = ahead.token();
  if (std::count(code.begin(), code.end(), ':') < 4) return std::nullopt;
  if (scanner.peek() == '[' && code.find_first_of("Bb") != std::string_view::npos)
    return WrittenControl{parse_cuassembler(scanner), Notation::cuassembler};
  if (code[1] == ':' && code[3] == ':') return WrittenControl{parse_kepler(scanner), Notation::kepler};
  if (code[2] == ':' && code[4] == ':') return WrittenControl{parse_triton(scanner), Notation::triton};
  return std::nullopt;
}

std::optional<WrittenControl> accept_annotations(Scanner& scanner) {
  if (!starts_annotation(scanner)) return std::nullopt;
  Control control{.stall = 0, .yield = true};
  while (starts_annotation(scanner)) {
    if (scanner.take(1) == "&") {
      parse_scoreboard_annotation(scanner, control);
    } else {
      parse_stall_annotation(scanner, control);
    }
  }
  return WrittenControl{control, Notation::annotated};
}

Control control_from_high_word(std::uint64_t word) {
  const auto field = [word](int first, int bits) {
    return static_cast<std::uint8_t>(word >> first & ((1U << bits) - 1));
  };
  const auto counter = [&](int first) {
    return field(first, 3) < kScoreboardCounters ? field(first, 3) : Control::kNoCounter;
  };
  return {.stall = field(41, 4),
          .yield = field(45, 1) == 0,
          .write_counter = counter(46),
          .read_counter = counter(49),
          .wait_mask = field(52, kScoreboardCounters)};
}

Control control_from_kepler_byte(std::uint8_t byte) {
  // KeplerAs calls bit 4 a barrier for shared memory, but ptxas sets it for long waits in code that has none.
  if ((byte & kKeplerSingleIssue) != 0) return {.stall = static_cast<std::uint8_t>((byte & 0x1f) + 1)};
  if (byte == 0) return {.stall = 16};
  return {.dual = byte == kKeplerDualIssue};
}

std::string control_text(const Control& control) {
  std::string waits(kScoreboardCounters, '-');
  for (int i = 0; i < kScoreboardCounters; ++i) {
    if ((control.wait_mask >> i & 1) != 0) waits[i] = static_cast<char>('0' + i);
  }
  const auto counter = [](std::uint8_t index) {
    return index == Control::kNoCounter ? '-' : static_cast<char>('0' + index);
  };
  const std::string flags = std::string(control.yield ? "Y" : "") + (control.dual ? "D" : "");
  return fmt::format("[B{}:R{}:W{}:{}:S{:02}]", waits, counter(control.read_counter), counter(control.write_counter),
                     flags.empty() ? "-" : flags, control.stall);
}

}  // namespace smsp
