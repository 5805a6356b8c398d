#include "program/device/regions.hpp"

#include <algorithm>

#include "sass/isa/effects.hpp"
#include "support/words.hpp"

namespace smsp::device {
namespace {

/// The longest branches of CUDA's mathematical functions skip about this many instructions.
constexpr std::size_t kMostShortInstructions = 256;

/// The target of a call through a register is only the address from which the register counts.
std::optional<int> callee_of(const Instruction& instruction) {
  const auto is_number_register = [](const Operand& operand) {
    return operand.kind == OperandKind::reg &&
           (operand.reg.file == RegisterFile::general || operand.reg.file == RegisterFile::uniform);
  };
  if (instruction.traits().transfer != Transfer::call || std::ranges::any_of(instruction.operands, is_number_register))
    return std::nullopt;
  return instruction.target();
}

bool only_computes(const Instruction& instruction) {
  const OpcodeTraits& traits = instruction.traits();
  if (traits.transfer == Transfer::exit || traits.transfer == Transfer::computed || traits.is_mma()) return false;
  if (traits.transfer == Transfer::call) return callee_of(instruction).has_value();
  const std::string_view opcode = instruction.opcode;
  if (is_one_of(opcode, {"BAR", "SYNCS", "NANOSLEEP"}) || opcode.starts_with("UTMA") || opcode.starts_with("UBLK"))
    return false;
  return traits.space == AddressSpace::none || traits.space == AddressSpace::constant ||
         traits.space == AddressSpace::shared || traits.space == AddressSpace::local;
}

}  // namespace

CodeRegions::CodeRegions(const CompiledKernel& kernel)
    : program_(kernel.program), successors_(successors_of(program_)) {
  for (const auto& [jump, cases] : kernel.graph.cases)
    successors_[jump].insert(successors_[jump].end(), cases.begin(), cases.end());
  for (int index = 0; index < std::ssize(successors_); ++index) {
    for (const int next : successors_[index]) {
      if (next <= index) loop_starts_.insert(next);
    }
  }
  for (const Instruction& instruction : program_.instructions) {
    const std::optional<int> entry = callee_of(instruction);
    if (entry && !routines_.contains(*entry)) routines_[*entry] = routine_at(*entry);
  }
}

Routine CodeRegions::routine_at(int entry) const {
  Routine routine;
  std::vector<bool> seen(successors_.size());
  for (std::vector<int> waiting = {entry}; !waiting.empty();) {
    const int index = waiting.back();
    waiting.pop_back();
    if (seen[index]) continue;
    seen[index] = true;
    const Instruction& instruction = program_.instructions[index];
    routine.only_computes &= only_computes(instruction);
    if (instruction.traits().transfer == Transfer::ret) routine.returns.push_back(index);
    for (const RegisterUse& write : effects_of(instruction).writes) {
      for (int word = 0; word < write.count; ++word)
        routine.written.insert({write.first.file, static_cast<std::uint8_t>(write.first.index + word)});
    }
    waiting.insert(waiting.end(), successors_[index].begin(), successors_[index].end());
  }
  return routine;
}

const Routine* CodeRegions::called_by(int instruction) const {
  const std::optional<int> entry = callee_of(program_.instructions[instruction]);
  return entry ? &routines_.at(*entry) : nullptr;
}

/// The way that is furthest behind goes on, until only one is left.
std::optional<std::vector<int>> CodeRegions::short_region_of(int branch) const {
  std::vector<int> region;
  std::set<int> ways = {branch};
  bool returns = false;
  do {
    const int index = ways.extract(ways.begin()).value();
    const Instruction& instruction = program_.instructions[index];
    const Routine* callee = called_by(index);
    if (!only_computes(instruction) || (callee != nullptr && !callee->only_computes)) return std::nullopt;
    if (region.size() == kMostShortInstructions) return std::nullopt;
    region.push_back(index);
    returns |= instruction.traits().transfer == Transfer::ret;
    for (const int next : callee != nullptr ? std::vector{index + 1} : successors_[index]) {
      if (next <= index || next == std::ssize(successors_)) return std::nullopt;
      ways.insert(next);
    }
  } while (ways.size() > (returns ? 0 : 1));
  return region;
}

bool CodeRegions::checks_range(int branch) const {
  const Register guard = program_.instructions[branch].guard;
  for (int index = branch - 1; index >= 0 && !guard.is_fixed(); --index) {
    const Instruction& earlier = program_.instructions[index];
    const std::vector<RegisterUse> writes = effects_of(earlier).writes;
    if (std::ranges::count(writes, guard, &RegisterUse::first) == 0) continue;
    const auto is_constant = [](const Operand& operand) {
      return operand.kind == OperandKind::real || operand.kind == OperandKind::integer;
    };
    // A constant of 64 bits does not fit the instruction, and comes in a register.
    return std::ranges::any_of(earlier.operands, &Operand::absolute) &&
           (earlier.opcode == "DSETP" ||
            (earlier.opcode == "FSETP" && std::ranges::any_of(earlier.operands, is_constant)));
  }
  return false;
}

}  // namespace smsp::device
