#include "sass/input/program_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/split.hpp>
#include <cmath>
#include <map>

#include "sass/input/control_notation.hpp"
#include "sass/input/limits.hpp"
#include "sass/input/scanner.hpp"
#include "sass/isa/layout.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

/// No function is this long, so a larger address is where a profiler found it in memory.
constexpr std::uint64_t kLongestFunction = std::uint64_t{1} << 32;

bool has_target_operand(const Instruction& instruction) {
  return !instruction.operands.empty() && instruction.operands.back().kind == OperandKind::target;
}

void rebase_target(Instruction& instruction, std::uint64_t base) {
  if (!has_target_operand(instruction)) return;
  std::string& name = instruction.operands.back().name;
  const auto address = parse_unsigned(name);
  if (!address || *address < base || !same_word(name, instruction.text.substr(instruction.text.size() - name.size())))
    return;
  instruction.text.resize(instruction.text.size() - name.size());
  name = fmt::format("{:#x}", *address - base);
  instruction.text += name;
}

}  // namespace

bool is_kepler(std::string_view target) { return is_one_of(target, {"sm_35", "sm_37", "k20"}); }

void ProgramBuilder::add(Instruction instruction, std::optional<std::uint64_t> address) {
  if (program_.instructions.size() == limits::kInstructions) {
    throw InputError(program_.location_of(instruction),
                     fmt::format("more than the limit of {} instructions in one kernel", limits::kInstructions));
  }
  program_.instructions.push_back(std::move(instruction));
  addresses_.push_back(address);
}

void ProgramBuilder::add_label(std::string_view label) {
  if (!program_.labels.emplace(label, size()).second) repeated_labels_.emplace(label);
}

void ProgramBuilder::add_cases(std::string_view labels) { tables_[size() - 1] = labels; }

/// The compiler selects the high word of a double with FSEL. That of an infinity is printed as QNAN, like any other
/// NaN.
void ProgramBuilder::add_first_word(std::uint64_t word) {
  Instruction& instruction = program_.instructions.back();
  const auto immediate = static_cast<std::uint32_t>(word >> 32);
  if (!instruction.opcode.ends_with("FSEL") || !std::isnan(std::bit_cast<float>(immediate))) return;
  for (Operand& operand : instruction.operands) {
    if (std::isnan(operand.real)) operand.value = immediate;
  }
}

void ProgramBuilder::add_word(std::uint64_t word) { words_.push_back({size(), word}); }

Program ProgramBuilder::finish(std::vector<std::string>& assumptions) && {
  std::erase_if(program_.labels, [&](const auto& label) { return label.second == size(); });
  settle_target(assumptions);
  make_addresses_relative();
  decode_words();
  lay_out();
  resolve_targets();
  resolve_cases();
  if (kepler_) end_pairs_with_their_group(assumptions);
  if (kepler_ && program_.target.empty()) program_.target = "sm_35";
  return std::move(program_);
}

void ProgramBuilder::settle_target(std::vector<std::string>& assumptions) {
  if (hints_ && program_.target.empty() && !kepler_) {
    hints_->is_compiled = std::ranges::any_of(addresses_, [](const auto& address) { return address.has_value(); });
    program_.target = target_of_code(program_, *hints_, assumptions);
    kepler_ = program_.target.empty() && is_kepler(hints_->wanted.value_or(""));
  }
  kepler_ = kepler_ || is_kepler(program_.target);
}

void ProgramBuilder::make_addresses_relative() {
  const std::uint64_t base = start_.value_or(addresses_.empty() ? 0 : addresses_.front().value_or(0));
  for (int i = 0; i < size(); ++i) {
    auto& address = addresses_[i];
    if (start_ || base >= kLongestFunction) {
      if (address) *address -= base;
      rebase_target(program_.instructions[i], base);
    }
    if (address && *address >= kLongestFunction) {
      throw InputError(program_.location_of(program_.instructions[i]),
                       "this address is not in the same function as the first");
    }
  }
}

void ProgramBuilder::decode_words() {
  const bool short_instructions = std::any_of(addresses_.begin(), addresses_.end(), [](const auto& address) {
    return address.value_or(0) % kInstructionBytes == kKeplerInstructionBytes;
  });
  for (const Word& word : words_) {
    if (short_instructions) {
      decode_kepler_word(word);
    } else if (word.before > 0 && !program_.instructions[word.before - 1].control) {
      program_.instructions[word.before - 1].control = control_from_high_word(word.bits);
    }
  }
}

void ProgramBuilder::decode_kepler_word(const Word& word) {
  constexpr std::uint64_t kFixedBits = 0xfc00000000000003;
  constexpr std::uint64_t kFixedValue = 0x0800000000000000;
  if (word.before == size()) return;
  if ((word.bits & kFixedBits) != kFixedValue) {
    throw InputError(
        program_.location_of(program_.instructions[word.before]),
        "these 64-bit encodings are Maxwell's, Pascal's or early Kepler's, which are not modelled; compile "
        "for sm_70 or later, or for sm_35");
  }
  kepler_ = true;
  for (int i = 0; i < kKeplerGroup && word.before + i < size(); ++i) {
    program_.instructions[word.before + i].control = control_from_kepler_byte(word.bits >> (2 + 8 * i) & 0xff);
  }
}

/// Written addresses hold unless lines have been added or moved by hand, in which case what follows moves up.
void ProgramBuilder::lay_out() {
  std::uint64_t next = kepler_ ? kKeplerInstructionBytes : 0;
  for (int i = 0; i < size(); ++i) {
    const std::uint64_t address = i == 0 ? addresses_[i].value_or(next) : std::max(addresses_[i].value_or(next), next);
    program_.instructions[i].address = address;
    const bool eight_bytes = kepler_ || (i + 1 < size() && addresses_[i + 1] == address + kKeplerInstructionBytes);
    next = eight_bytes ? next_kepler_address(address) : address + kInstructionBytes;
  }
}

void ProgramBuilder::resolve_targets() {
  auto& instructions = program_.instructions;
  // A fragment with no addresses does not say where it starts, so only a whole function's can be counted out.
  const bool countable =
      std::none_of(addresses_.begin(), addresses_.end(), [](const auto& a) { return a.has_value(); }) &&
      std::any_of(instructions.begin(), instructions.end(), [](const auto& i) { return i.opcode == "EXIT"; });
  std::map<std::uint64_t, int> by_address;
  for (int i = 0; i < size(); ++i) {
    if (countable || addresses_[i]) by_address.emplace(addresses_[i].value_or(instructions[i].address), i);
  }
  std::map<std::string, int> by_folded_label;
  for (const auto& [label, index] : program_.labels) by_folded_label.emplace(upper_case(label), index);

  for (Instruction& instruction : instructions) {
    if (!has_target_operand(instruction)) continue;
    Operand& target = instruction.operands.back();
    if (repeated_labels_.contains(target.name)) {
      throw InputError(program_.location_of(instruction), fmt::format("the label {} is used twice", target.name),
                       instruction.written);
    }
    const auto look_up = [&](const auto& table, const auto& key) {
      if (const auto found = table.find(key); found != table.end()) target.value = found->second;
    };
    look_up(by_folded_label, upper_case(target.name));
    look_up(program_.labels, target.name);
    const auto address = parse_unsigned(target.name);
    if (!address || instruction.has("ABS")) continue;
    const bool on_control_word = kepler_ && *address % kKeplerGroupBytes == 0;
    look_up(by_address, *address + (on_control_word ? kKeplerInstructionBytes : 0));
  }
}

/// A fragment may lack some of the cases, and half a table is of no use.
void ProgramBuilder::resolve_cases() {
  for (const auto& [index, table] : tables_) {
    std::vector<std::string> labels;
    boost::split(labels, table, [](char c) { return c == ','; });
    std::vector<int> cases;
    for (const std::string& label : labels) {
      const auto found = program_.labels.find(std::string(trimmed(label)));
      if (found != program_.labels.end()) cases.push_back(found->second);
    }
    if (cases.size() == labels.size()) program_.instructions[index].cases = std::move(cases);
  }
}

void ProgramBuilder::end_pairs_with_their_group(std::vector<std::string>& assumptions) {
  std::vector<int> lines;
  for (Instruction& instruction : program_.instructions) {
    if (!instruction.control || !instruction.control->dual || !ends_kepler_group(instruction.address)) continue;
    instruction.control->dual = false;
    lines.push_back(instruction.line);
  }
  if (lines.empty()) return;
  assumptions.push_back(fmt::format(
      "The seventh instruction of a control group does not pair with the next group's first: line {}{} issues alone.",
      lines.front(), lines.size() > 1 ? fmt::format(" (and {} more)", lines.size() - 1) : ""));
}

}  // namespace smsp
