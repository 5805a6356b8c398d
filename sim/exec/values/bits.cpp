// Logic, shifts and other moves of bits within a word.
#include <algorithm>
#include <bit>
#include <utility>

#include "exec/values/integer.hpp"

namespace smsp::exec {
namespace {

constexpr Word kLeft = 0x1;
constexpr Word kLong = 0x2;

Word logic(Lane in) { return look_up(in.mode, in.a, in.b, in.c); }
Flagged logic_and_test(Lane in) {
  const Word value = logic(in);
  return {value, choose(in.has(kVariant), Word{value != 0} & Word{in.p}, Word{value != 0} | Word{in.p}) != 0};
}

void decode_logic(Decoder& d) {
  Action action{.flag_results = {d.flag_result(), kFlagSink}, .results = {d.result(), kSink}};
  action.sources = {d.integer(), d.integer(), d.integer()};
  action.mode = (d.integer().flip & 0xff) | d.bit_if("PAND", kVariant);
  action.conditions[0] = d.condition(kNever);
  // The common tables are a & b, a | b, a ^ b and a ^ b ^ c.
  action.run = action.flag_results[0] == kFlagSink ? lanewise_for<logic, 3, 0, 0xc0, 0xfc, 0x3c, 0x96>(action.mode)
                                                   : lanewise<logic_and_test, 3, 1>;
  d.emit(action);
}

/// Where the result starts in the row of bits that is a word of zeros, a, c, and then c's sign.
Word window_start(Word count, Lane in) {
  const Word width = in.has(kLong) ? 64 : 32;
  const Word bits = choose(in.has(kWrap), count & (width - 1), std::min(count, width));
  return (in.has(kHigh) ? 64 : 32) + choose(in.has(kLeft), -bits, bits);
}
Word window(Word low, Word high, Word start) { return low >> (start & 31) | high << 1 << (~start & 31); }

Word funnel_shift(Lane in) {
  const Word start = window_start(in.b, in);
  const auto word = [&](std::int32_t index) {
    return choose(index > 2, sign_fill(in.c, in), choose(index == 2, in.c, choose(index == 1, in.a, 0)));
  };
  return window(word(as_signed(start) >> 5), word((as_signed(start) >> 5) + 1), start);
}
Word fixed_window(Lane in) { return window(in.a, in.b, in.mode); }
Word shift_signed(Lane in) { return as_signed(in.a) >> in.mode; }

void decode_funnel_shift(Decoder& d) {
  Action action{.run = lanewise<funnel_shift, 3>, .results = {d.result(), kSink}};
  action.sources = {d.integer(), d.integer(), d.integer()};
  action.mode = d.bit_if("L", kLeft) | d.bit_if("HI", kHigh) | d.bit_if("W", kWrap) | d.bit_if("U32", kUnsigned) |
                d.bit_if("U64", kUnsigned | kLong) | d.bit_if("S64", kLong);
  const Word start = window_start(action.sources[1].apply(0), {.mode = action.mode});
  if (action.sources[1].slot == kZero && start < 96) {
    const std::array<Source, 4> row = {Source{}, action.sources[0], action.sources[2], {}};
    action.run = start >= 64 && (action.mode & kUnsigned) == 0 ? lanewise<shift_signed, 1> : lanewise<fixed_window, 2>;
    action.sources = {row[start / 32], row[start / 32 + 1]};
    action.mode = start % 32;
  }
  d.emit(action);
}

Word permute_by(Word selectors, Lane in) {
  Word value = 0;
#pragma GCC unroll 4
  for (int byte = 0; byte < 4; ++byte) {
    const Word selector = selectors >> 4 * byte;
    const Word on_top = choose((selector & 4) != 0, in.c, in.a) << 8 * (~selector & 3);
    value |= (as_signed(on_top) >> (24 + 7 * (selector >> 3 & 1)) & 0xff) << 8 * byte;
  }
  return value;
}
Word permute(Lane in) { return permute_by(in.b, in); }
Word permute_alike(Lane in) { return permute_by(in.mode, in); }
/// Sources d and e hold the four selectors that b chooses from.
Word permute_by_pattern(Lane in) { return permute_by(choose((in.b & 2) != 0, in.e, in.d) >> 16 * (in.b & 1), in); }

Word with_low_half(Lane in) { return blend(0xffff, in.a, in.c); }

/// ptxas assigns a 16-bit variable by replacing the low half of a register. What the high half held before is left
/// over, so it does not make the variable unknown.
void assign_low_half(const Action& action, Registers& registers, LaneMask active) {
  const LaneMask known = registers.known(action.sources[0].slot);
  lanewise<with_low_half, 3>(action, registers, active);
  registers.set_known(action.results[0], known, active);
}

void decode_permute(Decoder& d) {
  static constexpr auto kPatterns = std::to_array<std::pair<std::string_view, Wide>>({
      {"F4E", 0x6543'5432'4321'3210},
      {"B4E", 0x0123'7012'6701'5670},
      {"RC8", 0x3333'2222'1111'0000},
      {"ECL", 0x3333'3222'3211'3210},
      {"ECR", 0x3210'2210'1110'0000},
      {"RC16", 0x3232'1010'3232'1010},
  });
  Action action{.run = lanewise<permute, 3>, .results = {d.result(), kSink}};
  action.sources = {d.integer(), d.integer(), d.integer()};
  const auto* pattern = std::ranges::find_if(kPatterns, [&](const auto& named) { return d.has(named.first); });
  if (pattern != kPatterns.end()) {
    action.run = lanewise<permute_by_pattern, 5>;
    action.sources[3] = Source::immediate(low_word(pattern->second));
    action.sources[4] = Source::immediate(high_word(pattern->second));
  } else if (action.sources[1].slot == kZero) {
    action.run = lanewise<permute_alike, 3>;
    action.mode = action.sources[1].apply(0);
    // An unread source may be unknown.
    if ((action.mode & 0x4444) == 0) action.sources[2] = {};
    if ((action.mode & 0x4444) == 0x4444) action.sources[0] = {};
    if (action.mode == 0x7610 && action.sources[2].slot == action.results[0]) {
      action.run = {assign_low_half, &kLaneKernel<with_low_half, 3>};
      action.kind = Action::Kind::selection;
      action.sources[1] = action.sources[0];
    }
  }
  d.emit(action);
}

Word count_ones(Lane in) { return std::popcount(in.a); }
Word reverse_bits(Lane in) {
  const auto swap = [](Word word, Word lower, int width) { return (word & lower) << width | (word >> width & lower); };
  return swap(swap(swap(swap(swap(in.a, 0xffff, 16), 0x00ff00ff, 8), 0x0f0f0f0f, 4), 0x33333333, 2), 0x55555555, 1);
}
Word find_leading_one(Lane in) {
  const Word bits = in.a ^ sign_fill(in.a, in);
  // Without the bit below it, the leading one cannot round up, and is the exponent of a float.
  const Word exponent = std::bit_cast<Word>(static_cast<float>(bits & ~(bits >> 1))) >> 23;
  return choose(in.has(kVariant), 158 - exponent, exponent - 127) | all_or_none(bits == 0);
}
Word sign_extend(Lane in) {
  const Word kept = low_bits(choose(in.has(kWrap), in.b & 31, in.b));
  const Word sign = (kept ^ kept >> 1) & all_or_none(!in.has(kUnsigned));
  return ((in.a & kept) ^ sign) - sign;
}
Word bit_mask(Lane in) {
  const Word counted = in.has(kWrap) ? 31 : ~Word{0};
  return low_bits(in.b & counted) << (in.a & 31) & all_or_none((in.a & counted) < 32);
}

}  // namespace

std::span<const Semantics> bit_semantics() {
  static constexpr auto kTable = std::to_array<Semantics>({
      {"LOP3", decode_logic, "LUT PAND"},
      {"SHF", decode_funnel_shift, "L R W HI S32 U32 S64 U64"},
      {"PRMT", decode_permute, "F4E B4E RC8 ECL ECR RC16"},
      {"POPC", decode_simple<count_ones, 1>},
      {"BREV", decode_simple<reverse_bits, 1>},
      {"FLO", decode_simple<find_leading_one, 1>, "U32 SH"},
      {"SGXT", decode_simple<sign_extend, 2>, "U32 W"},
      {"BMSK", decode_simple<bit_mask, 2>, "W"},
  });
  return kTable;
}

}  // namespace smsp::exec
