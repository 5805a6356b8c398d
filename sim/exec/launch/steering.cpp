#include "exec/launch/steering.hpp"

#include <algorithm>

#include "exec/launch/slice.hpp"
#include "exec/launch/walk.hpp"
#include "exec/occupancy.hpp"
#include "sass/isa/effects.hpp"

namespace smsp::exec {
namespace {

/// In the units of Walk::effort. It decides only how closely a capture is trimmed, and how long saving it takes.
constexpr std::uint64_t kMostSteeringEffort = 40'000'000;
constexpr std::uint64_t kMostSteeringSteps = 2'000'000;

void add_global_reads(std::span<const Action> actions, std::set<std::uint32_t>& instructions) {
  for (const Action& action : actions) {
    const bool reads = action.kind == Action::Kind::load || action.kind == Action::Kind::ticket;
    const bool is_shared =
        action.addressing == Addressing::own_shared || action.addressing == Addressing::cluster_shared;
    if (reads && !is_shared) instructions.insert(action.instruction);
  }
}

/// By instruction. A slow path is a call, and the functions that a kernel calls follow its own code.
std::vector<SideEffect> effects_but_slow_paths(const Plan& plan) {
  std::uint32_t first_called = kNowhere;
  for (const StepEnd& stop : plan.stops) {
    if (stop.effect.kind == SideEffect::Kind::call) first_called = std::min(first_called, stop.effect.target);
  }
  std::vector<SideEffect> effects(plan.starts.size());
  for (const StepEnd& stop : plan.stops) {
    const bool is_about_call = stop.fork.shorter.has_value() || stop.instruction >= first_called;
    const bool is_slow_path = stop.effect.forks() && stop.fork.loop < 0 && is_about_call;
    if (!is_slow_path) effects[stop.instruction] = stop.effect;
  }
  return effects;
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
  std::set<std::uint32_t> instructions;
  for (const auto& needed : slice(kernel.graph, effects_but_slow_paths(plan), actions, Roots::effects)) {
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

SteeringReads steering_reads(const Plan& plan) {
  const auto has_tensor_map = [](const StepEnd& stop) { return stop.effect.has_tensor_map; };
  if (steering_loads(plan).empty() && std::ranges::none_of(plan.stops, has_tensor_map)) return {};

  // Which block gets which ticket depends on the timing.
  SteeringReads reads{.complete = !plan.draws_tickets};
  Execution execution(plan);
  execution.initial_memory.bytes_read = &reads.bytes;
  TicketCounters counters;
  const std::uint64_t clusters = plan.shape.grid_in_clusters().size();
  std::uint64_t cluster = 0;
  try {
    for (std::uint64_t effort = 0; cluster < clusters && effort < kMostSteeringEffort; ++cluster) {
      Walk walk(execution, cluster, Tickets(counters), {});
      reads.complete &= walk.proceed(kMostSteeringSteps) == Walk::State::ended;
      effort += walk.effort();
    }
  } catch (const InputError&) {
    // Simulating the launch tells what is wrong.
  }
  reads.complete &= cluster == clusters;
  return reads;
}

}  // namespace smsp::exec
