#include "sass/input/grammar.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sass/input/limits.hpp"
#include "sass/input/operand_grammar.hpp"
#include "sass/input/prose.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

/// Whether the last operand is a place in the code.
bool takes_target(const Instruction& instruction) {
  return instruction.traits().names_target ||
         (instruction.opcode == "WARPSYNC" && instruction.has("COLLECTIVE") && !instruction.operands.empty());
}

bool at_end_of_operands(const Scanner& scanner) {
  return at_comment_or_end(scanner) || std::string_view(";&?(").find(scanner.peek()) != std::string_view::npos;
}

/// A decimal number in a column of its own, such as a profiler's count.
bool at_count(const Scanner& scanner) {
  return scanner.is_set_apart() && is_digit(scanner.peek()) && !scanner.sees("0x");
}

/// An address or a label, bare or as `(label).
std::optional<Operand> accept_target(Scanner& scanner) {
  Operand target{.kind = OperandKind::target, .value = Operand::kOutside};
  if (scanner.accept("`")) {
    const std::string_view name = take_parenthesis(scanner);
    target.name = trimmed(name.substr(1, name.size() - 2));
    // Nsight Compute shows no labels but these, and follows each with its address.
    if (scanner.sees("0x")) target.name = lower_case(scanner.word());
    return target;
  }
  Scanner ahead = scanner;
  if (accept_register(ahead)) return std::nullopt;
  target.name = ahead.take_while(is_label_character);
  if (target.name.empty() || ahead.peek() == '[' || ahead.peek() == ',') return std::nullopt;
  if (is_digit(target.name[0])) target.name = lower_case(target.name);
  scanner = ahead;
  return target;
}

void parse_guard(Scanner& scanner, Instruction& instruction) {
  const Scanner start = scanner;
  if (!scanner.accept("@")) return;
  instruction.guard_inverted = scanner.accept("!");
  const Scanner where = scanner;
  const auto guard = accept_register(scanner);
  if (!guard || (guard->file != RegisterFile::predicate && guard->file != RegisterFile::uniform_predicate)) {
    where.fail("expected a predicate, such as P0");
  }
  instruction.guard = *guard;
  instruction.text = respelled(scanner.since(start)) + ' ';
}

void append_operand(Scanner& scanner, Instruction& instruction) {
  if (instruction.operands.size() == limits::kOperands)
    scanner.fail(fmt::format("more than {} operands", limits::kOperands));
  const Scanner start = scanner;
  auto target = takes_target(instruction) ? accept_target(scanner) : std::nullopt;
  instruction.operands.push_back(target ? std::move(*target) : parse_operand(scanner));
  const std::string_view written = scanner.since(start);
  const bool symbolic = target || written.find_first_of("`@") != std::string_view::npos;
  instruction.text += symbolic ? std::string(written) : respelled(written);
}

bool has_operands(const Scanner& scanner, const Instruction& instruction) {
  if (at_end_of_operands(scanner)) return false;
  if (!may_stand_bare(instruction.opcode)) return true;
  if (Scanner ahead = scanner; scanner.is_set_apart() && !ahead.token().ends_with(',') && goes_on_in_words(ahead)) {
    return takes_target(instruction);
  }
  if (at_count(scanner)) return is_one_of(instruction.opcode, {"BAR", "NANOSLEEP", "PMTRIG"});
  return starts_operand(scanner) || (takes_target(instruction) && is_label_character(scanner.peek()));
}

/// A jump through a register prints the register and its offset with no comma between.
bool offset_follows(const Scanner& scanner, const Instruction& instruction) {
  const Transfer transfer = instruction.traits().transfer;
  return (transfer == Transfer::computed || transfer == Transfer::call || transfer == Transfer::ret) &&
         !instruction.operands.empty() && instruction.operands.back().kind == OperandKind::reg &&
         !at_end_of_operands(scanner) && !at_count(scanner) &&
         (starts_operand(scanner) || (is_label_character(scanner.peek()) && !scanner.is_set_apart()));
}

void parse_operands(Scanner& scanner, Instruction& instruction) {
  if (!has_operands(scanner, instruction)) return;
  for (std::string_view separator = " "; !separator.empty();) {
    instruction.text += separator;
    const bool elided = scanner.sees(kEllipsis) && !scanner.take_while([](char c) { return c == '.'; }).empty();
    if (elided) instruction.text += kEllipsis;
    // Dots may also stand for the descriptor before an address.
    if (!elided || (scanner.peek() == '[' && !scanner.follows_space())) append_operand(scanner, instruction);
    separator = scanner.accept(",") ? ", " : offset_follows(scanner, instruction) ? " " : "";
  }
}

/// Whatever follows the operands is a remark, unless it may be an operand or an instruction that was run into them.
void check_remark(const Scanner& remark) {
  if (at_end_of_operands(remark) || at_count(remark) || remark.sees(kEllipsis)) return;
  Scanner ahead = remark;
  if (const std::string_view first = ahead.word(); is_known_opcode(first) || remark.peek() == '@') {
    if (looks_like_instruction(remark)) remark.fail("end the first instruction with ';', or start a comment with //");
  }
  ahead = remark;
  ahead.take_while([](char c) { return !is_space(c) && c != ',' && c != ';'; });
  Scanner inside = remark;
  const bool is_address = inside.accept("[") && starts_operand(inside) && !is_digit(inside.peek());
  const bool is_operand = remark.peek() != '[' && starts_operand(remark) &&
                          (at_comment_or_end(ahead) || ahead.peek() == ',' || ahead.peek() == '&' ||
                           ahead.peek() == '?' || (starts_operand(ahead) && !is_digit(remark.peek())));
  const bool is_modifier = remark.peek() == '.';
  const bool is_attached = !remark.follows_space() && remark.peek() > 0 && remark.peek() != '`' && remark.peek() != '<';
  if (is_operand || is_address || is_modifier || is_attached || ahead.peek() == ';') {
    remark.fail("expected ',' or the end of the instruction");
  }
}

}  // namespace

Instruction parse_instruction(Scanner& scanner) {
  Instruction instruction;
  parse_guard(scanner, instruction);
  instruction.written = scanner.text();
  instruction.line = scanner.line();
  instruction.column = scanner.column();
  const Scanner start = scanner;
  if (!is_letter(scanner.peek())) scanner.fail("expected an opcode");
  instruction.opcode = upper_case(scanner.word());
  instruction.modifiers = parse_modifiers(scanner);
  instruction.text += respelled(scanner.since(start));
  parse_operands(scanner, instruction);
  check_remark(scanner);
  return instruction;
}

}  // namespace smsp
