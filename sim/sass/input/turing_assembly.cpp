#include "sass/input/turing_assembly.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "arch/cards.hpp"
#include "sass/input/prose.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

constexpr int kLastRegister = 254;
constexpr int kParameterBase = 0x160;
constexpr int kMostConstantBytes = 0x10000;
constexpr int kUserBank = 3;

Scanner unquoted(const Line& line, const std::string& file) {
  Scanner scanner(line, file);
  scanner.accept(">");
  return scanner;
}

/// "regs" for <regs>, and "/regs" for its end.
std::string tag_of(Scanner scanner) {
  if (!scanner.accept("<")) return "";
  const std::string tag = lower_case(scanner.take_while([](char c) { return is_word_character(c) || c == '/'; }));
  return scanner.accept(">") ? tag : "";
}

int take_number(Scanner& scanner, int most) {
  const Scanner start = scanner;
  const auto number = parse_unsigned(scanner.word());
  if (!number || *number > static_cast<unsigned>(most)) start.fail(fmt::format("expected a number from 0 to {}", most));
  return static_cast<int>(*number);
}

/// 4, or 4-7.
std::vector<int> take_range(Scanner& scanner) {
  const int first = take_number(scanner, kLastRegister);
  const int last = scanner.accept("-") ? take_number(scanner, kLastRegister) : first;
  std::vector<int> numbers;
  for (int number = first; number <= last; ++number) numbers.push_back(number);
  return numbers;
}

class Names {
 public:
  /// 0-3, 8 : a<0-3>, b. With ~ in the colon's place, there may be more registers than names.
  void read_registers(Scanner scanner) {
    const Scanner start = scanner;
    std::vector<int> numbers;
    do {
      std::ranges::copy(take_range(scanner), std::back_inserter(numbers));
    } while (scanner.accept(",") && numbers.size() <= kLastRegister);
    const bool spare = scanner.accept("~");
    if (!spare) scanner.expect(":");
    std::size_t named = 0;
    do {
      for (const std::string& name : take_names(scanner)) {
        if (named == numbers.size()) start.fail("there are more names than registers");
        if (!registers_.emplace(name, numbers[named++]).second) start.fail(fmt::format("{} is named twice", name));
      }
    } while (scanner.accept(","));
    if (!at_comment_or_end(scanner)) scanner.fail("expected ',' or the end of the line");
    if (!spare && named < numbers.size()) start.fail("there are more registers than names");
  }

  /// name, bytes. Returns where it lies from the start of its kind.
  Parameter read_constant(Scanner scanner, int bank) {
    const std::string name(scanner.word());
    scanner.expect(",");
    int& end = bank == 0 ? parameter_bytes_ : constant_bytes_;
    const Parameter extent{end, take_number(scanner, kMostConstantBytes - end)};
    end += extent.bytes;
    constants_[name] = {bank, extent.offset + (bank == 0 ? kParameterBase : 0)};
    return extent;
  }

  /// All that follows the control code, but for comments and modifiers.
  [[nodiscard]] std::string resolved(Scanner scanner) const {
    if (Scanner ahead = scanner; std::ranges::count(ahead.token(), ':') >= 4) scanner = ahead;
    std::string text(scanner.text().substr(0, scanner.column() - 1));
    while (!at_comment_or_end(scanner) && scanner.peek() != ';') {
      const Scanner start = scanner;
      const bool is_modifier = !text.empty() && text.back() == '.';
      const std::string_view word = scanner.word();
      if (word.empty()) scanner.take(1);
      const auto meaning = word.empty() || is_modifier ? std::nullopt : take_meaning(std::string(word), scanner);
      text += meaning ? *meaning : scanner.since(start);
      text += scanner.is_set_apart() ? "  " : scanner.follows_space() ? " " : "";
    }
    return text.append(scanner.rest());
  }

 private:
  struct Constant {
    int bank = 0;
    int offset = 0;
  };

  /// sum, or c<0-7>x for c0x to c7x.
  static std::vector<std::string> take_names(Scanner& scanner) {
    const std::string stem(scanner.word());
    if (stem.empty()) scanner.fail("expected a name");
    if (!scanner.accept("<")) return {stem};
    const std::vector<int> numbers = take_range(scanner);
    scanner.expect(">");
    const std::string_view ending = scanner.word();
    std::vector<std::string> names;
    names.reserve(numbers.size());
    for (const int number : numbers) names.push_back(fmt::format("{}{}{}", stem, number, ending));
    return names;
  }

  /// `scanner` stands just after the name, where a word's index or a dimension may follow.
  std::optional<std::string> take_meaning(const std::string& name, Scanner& scanner) const {
    if (is_known_opcode(name) || scanner.sees("[0x")) return std::nullopt;
    if (const auto found = registers_.find(name); found != registers_.end()) return fmt::format("R{}", found->second);
    if (const auto found = constants_.find(name); found != constants_.end()) {
      int word = 0;
      if (!scanner.follows_space() && scanner.accept("[")) {
        word = take_number(scanner, kMostConstantBytes / 4);
        scanner.expect("]");
      }
      return fmt::format("c[{:#x}][{:#x}]", found->second.bank, found->second.offset + 4 * word);
    }
    if (!is_one_of(name, {"blockDim", "gridDim"})) return std::nullopt;
    int offset = name == "blockDim" ? 0x0 : 0xc;
    for (const std::string_view dimension : {".x", ".y", ".z"}) {
      if (scanner.accept(dimension)) return fmt::format("c[0x0][{:#x}]", offset);
      offset += 4;
    }
    return std::nullopt;
  }

  std::map<std::string, int> registers_;
  std::map<std::string, Constant> constants_;
  int parameter_bytes_ = 0;
  int constant_bytes_ = 0;
};

bool is_block_of_names(std::string_view tag) { return is_one_of(tag, {"regs", "params", "consts"}); }

}  // namespace

bool resolve_turing_names(std::vector<Line>& lines, Program& program) {
  const auto opens_block = [&](const Line& line) {
    const Scanner scanner = unquoted(line, program.file);
    const std::string tag = tag_of(scanner);
    if (is_one_of(tag, {"register_mapping", "constant_mapping"})) {
      scanner.fail(
          "this is the source of maxas, for Maxwell and Pascal, which are not modelled, or of KeplerAs; give "
          "what KeplerAs extracts from the cubin that it assembles");
    }
    return is_block_of_names(tag);
  };
  if (std::ranges::none_of(lines, opens_block)) return false;

  Names names;
  std::string block;
  for (Line& line : lines) {
    const Scanner scanner = unquoted(line, program.file);
    const std::string tag = tag_of(scanner);
    if (tag == "code") {
      scanner.fail("this block is Python, which is not run; assemble the file with TuringAs, and give the cubin");
    }
    if (tag.empty() && block.empty()) continue;
    if (!tag.empty()) {
      block = is_block_of_names(tag) ? tag : "";
    } else if (at_comment_or_end(scanner)) {
      continue;
    } else if (block == "regs") {
      names.read_registers(scanner);
    } else if (block == "params") {
      program.parameters.push_back(names.read_constant(scanner, 0));
    } else {
      names.read_constant(scanner, kUserBank);
    }
    line.text.clear();
  }
  for (Line& line : lines) line.text = names.resolved(unquoted(line, program.file));
  return true;
}

}  // namespace smsp
