#include "sass/analysis/control_flow.hpp"

#include <algorithm>
#include <set>

namespace smsp {
namespace {

/// BRA P1, ... and BRA.DIV have a condition besides their guard.
bool is_conditional(const Instruction& instruction) {
  const auto is_condition = [](const Operand& operand) {
    const bool predicate =
        operand.reg.file == RegisterFile::predicate || operand.reg.file == RegisterFile::uniform_predicate;
    return operand.name.starts_with("CC") || (operand.kind == OperandKind::reg && predicate);
  };
  return instruction.is_guarded() || instruction.has("DIV") || instruction.has("CONV") ||
         std::any_of(instruction.operands.begin(), instruction.operands.end(), is_condition);
}

/// The input may not say where a computed branch goes, but one of its cases follows it.
bool can_fall_through(const Instruction& instruction) {
  const Transfer transfer = instruction.traits().transfer;
  const bool leaves = transfer == Transfer::branch || transfer == Transfer::exit || transfer == Transfer::ret;
  return !leaves || is_conditional(instruction);
}

}  // namespace

int unpadded_size(const Program& program) {
  const auto& code = program.instructions;
  int size = static_cast<int>(code.size());
  while (size > 0 && code[size - 1].opcode == "NOP") --size;
  if (size == 0 || can_fall_through(code[size - 1])) return static_cast<int>(code.size());
  const bool parks = size > 1 && code[size - 1].opcode == "BRA" && code[size - 1].target() == size - 1;
  return parks ? size - 1 : size;
}

Successors successors_of(const Program& program) {
  const int size = unpadded_size(program);
  Successors successors(program.instructions.size());
  for (int i = 0; i < size; ++i) {
    const Instruction& instruction = program.instructions[i];
    const bool onward = can_fall_through(instruction);
    if (onward && i + 1 < size) successors[i].push_back(i + 1);
    for (const int to : std::set(instruction.cases.begin(), instruction.cases.end())) {
      if (to != i + 1 && to < size) successors[i].push_back(to);
    }
    const auto target = instruction.target();
    if (!target || !instruction.traits().jumps() || instruction.traits().transfer == Transfer::ret) continue;
    const bool parks = !onward && *target == i;
    if (!parks && *target < size && !(onward && *target == i + 1)) successors[i].push_back(*target);
  }
  return successors;
}

Successors successors_of(const Program& program, const Script& script) {
  const int size = static_cast<int>(program.instructions.size());
  Successors successors(program.instructions.size());
  for (int i = 0; i + 1 < size; ++i) successors[i].push_back(i + 1);
  for (auto repeat = script.repeats.rbegin(); repeat != script.repeats.rend(); ++repeat) {
    if (repeat->count > 1 && repeat->begin < repeat->end) successors[repeat->end - 1].push_back(repeat->begin);
  }
  // Even with one iteration, since a caller may still choose how many to run.
  if (size > 0) successors.back().push_back(0);
  return successors;
}

Successors predecessors_of(const Successors& successors) {
  Successors predecessors(successors.size());
  for (int from = 0; from < std::ssize(successors); ++from) {
    for (const int to : successors[from]) predecessors[to].push_back(from);
  }
  return predecessors;
}

}  // namespace smsp
