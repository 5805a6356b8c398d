#include "sass/analysis/control_flow.hpp"

#include <algorithm>
#include <set>

namespace smsp {
namespace {

bool is_predicate_operand(const Operand& operand) {
  return operand.kind == OperandKind::reg &&
         (operand.reg.file == RegisterFile::predicate || operand.reg.file == RegisterFile::uniform_predicate);
}

/// BRA P1, ... and BRA.DIV have a condition besides their guard.
bool is_conditional(const Instruction& instruction) {
  const auto is_condition = [](const Operand& operand) {
    return operand.name.starts_with("CC") ||
           (is_predicate_operand(operand) && (!operand.reg.is_fixed() || operand.inverted));
  };
  return instruction.is_guarded() || instruction.has("DIV") || instruction.has("CONV") ||
         std::ranges::any_of(instruction.operands, is_condition);
}

/// The target of a return, or of a call through a register, is only the address from which the register counts.
std::optional<int> destination_of(const Instruction& instruction) {
  const Transfer transfer = instruction.traits().transfer;
  if (!instruction.traits().jumps() || transfer == Transfer::ret) return std::nullopt;
  const auto first = std::ranges::find_if_not(instruction.operands, is_predicate_operand);
  const bool is_direct = first != instruction.operands.end() && first->kind == OperandKind::target;
  return transfer != Transfer::call || is_direct ? instruction.target() : std::nullopt;
}

Outflow outflow_of(const Instruction& instruction) {
  const Transfer transfer = instruction.traits().transfer;
  return {.is_call = transfer == Transfer::call,
          .goes_on = transfer == Transfer::none || transfer == Transfer::call || is_conditional(instruction),
          .target = destination_of(instruction),
          .cases = instruction.cases};
}

/// The input may not say where a computed branch goes, but one of its cases follows it.
bool may_go_on(const Instruction& instruction) {
  return outflow_of(instruction).goes_on || instruction.traits().transfer == Transfer::computed;
}

}  // namespace

std::vector<Outflow> outflows_of(const Program& program) {
  std::vector<Outflow> outflows;
  outflows.reserve(program.instructions.size());
  for (const Instruction& instruction : program.instructions) outflows.push_back(outflow_of(instruction));
  return outflows;
}

Successors edges_of(std::span<const Outflow> outflows, Calls calls) {
  Successors edges(outflows.size() + 1);
  for (int from = 0; from < std::ssize(outflows); ++from) {
    const Outflow& outflow = outflows[from];
    std::set<int> jumps(outflow.cases.begin(), outflow.cases.end());
    if (outflow.target && (!outflow.is_call || calls == Calls::entered)) jumps.insert(*outflow.target);
    if (outflow.goes_on) {
      edges[from].push_back(from + 1);
      jumps.erase(from + 1);
    }
    edges[from].insert(edges[from].end(), jumps.begin(), jumps.end());
  }
  return edges;
}

int unpadded_size(const Program& program) {
  const auto& code = program.instructions;
  int size = static_cast<int>(code.size());
  while (size > 0 && code[size - 1].opcode == "NOP") --size;
  if (size == 0 || may_go_on(code[size - 1])) return static_cast<int>(code.size());
  const bool parks = size > 1 && code[size - 1].opcode == "BRA" && code[size - 1].target() == size - 1;
  return parks ? size - 1 : size;
}

Successors successors_of(const Program& program) {
  const int size = unpadded_size(program);
  std::vector<Outflow> outflows = outflows_of(program);
  outflows.resize(size);
  for (int index = 0; index < size; ++index) {
    Outflow& outflow = outflows[index];
    outflow.goes_on = may_go_on(program.instructions[index]);
    const bool parks = !outflow.goes_on && outflow.target == index;
    if (parks) outflow.target.reset();
  }
  Successors successors = edges_of(outflows, Calls::entered);
  successors.resize(program.instructions.size());
  for (std::vector<int>& next : successors) std::erase_if(next, [size](int to) { return to >= size; });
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
