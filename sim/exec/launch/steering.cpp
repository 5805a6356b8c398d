#include "exec/launch/steering.hpp"

#include <algorithm>

#include "exec/launch/slice.hpp"
#include "exec/occupancy.hpp"
#include "sass/isa/effects.hpp"

namespace smsp::exec {
namespace {

void add_global_reads(std::span<const Action> actions, std::set<std::uint32_t>& instructions) {
  for (const Action& action : actions) {
    const bool reads = action.kind == Action::Kind::load || action.kind == Action::Kind::ticket;
    const bool is_shared =
        action.addressing == Addressing::own_shared || action.addressing == Addressing::cluster_shared;
    if (reads && !is_shared) instructions.insert(action.instruction);
  }
}

bool reads_variable(const Instruction& instruction, const ConstantWrite& variable) {
  constexpr int kWordBytes = 4;
  const int bytes = instruction.traits().space == AddressSpace::constant ? access_bytes(instruction) : kWordBytes;
  return std::ranges::any_of(instruction.operands, [&](const Operand& operand) {
    if (operand.kind != OperandKind::constant || operand.bank != variable.bank) return false;
    if (!operand.reg.is_fixed() || !operand.uniform.is_fixed()) return true;
    return operand.value + bytes > variable.offset &&
           operand.value / kWordBytes * kWordBytes < variable.offset + std::ssize(*variable.content);
  });
}

}  // namespace

std::set<std::uint32_t> steering_loads(const Plan& plan) {
  std::set<std::uint32_t> instructions;
  add_global_reads(plan.actions, instructions);
  for (const StepEnd& stop : plan.stops) {
    if (stop.carries_data) instructions.insert(stop.instruction);
  }
  return instructions;
}

std::set<std::uint32_t> loads_that_may_steer(const CompiledKernel& kernel, const Launch& launch, const Arch& arch) {
  // With stores to global memory followed, all that a kernel writes would count once a single load steers.
  Scope scope;
  for (const Role role : kernel.roles) scope.followed.push_back(role != Role::global_store);
  Buffers buffers(launch.buffers);
  const ConstantBank constants(kernel.program, launch, checked_shape(kernel, launch, arch), kernel.layout, buffers);
  const Plan plan(kernel, constants, buffers, {}, scope);

  ActionLists actions(plan.starts.size());
  for (const Action& action : plan.actions) actions[action.instruction].push_back(action);
  const std::vector<bool> is_slow_path = slow_path_branches(plan);
  std::vector<SideEffect> effects(actions.size());
  for (const StepEnd& stop : plan.stops) {
    if (!is_slow_path[stop.instruction]) effects[stop.instruction] = stop.effect;
  }
  std::set<std::uint32_t> instructions;
  for (const auto& needed : slice(kernel.graph, effects, actions, Roots::effects)) {
    add_global_reads(needed, instructions);
  }
  return instructions;
}

bool needs_constant(const Plan& plan, const ConstantWrite& variable) {
  const auto reads = [&](std::uint32_t index) { return reads_variable(plan.program.instructions[index], variable); };
  // A load from a bank is a side effect for its address, and needs the value only if it has an action too.
  return std::ranges::any_of(plan.actions, reads, &Action::instruction) ||
         std::ranges::any_of(plan.stops, [&](const StepEnd& stop) {
           return stop.effect.kind != SideEffect::Kind::constant && reads(stop.instruction);
         });
}

/// A slow path is a call, and the functions that a kernel calls follow its own code.
std::vector<bool> slow_path_branches(const Plan& plan) {
  std::uint32_t first_called = kNowhere;
  for (const StepEnd& stop : plan.stops) {
    if (stop.effect.kind == SideEffect::Kind::call) first_called = std::min(first_called, stop.effect.target);
  }
  std::vector<bool> branches(plan.starts.size());
  for (const StepEnd& stop : plan.stops) {
    const bool is_about_call = stop.fork.shorter.has_value() || stop.instruction >= first_called;
    branches[stop.instruction] = stop.effect.forks() && stop.fork.loop < 0 && is_about_call;
  }
  return branches;
}

}  // namespace smsp::exec
