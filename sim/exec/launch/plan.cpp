#include "exec/launch/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>

#include "exec/launch/dependence.hpp"
#include "exec/launch/slice.hpp"
#include "exec/launch/timers.hpp"

namespace smsp::exec {
namespace {

/// Every instruction, before slicing.
struct Decoded {
  std::vector<SideEffect> effects;
  ActionLists actions;
  std::vector<std::optional<std::int64_t>> missing_offsets;
  std::vector<bool> refused;  ///< computes something that has no semantics here
};

/// Whether the instruction's results count as unknown data anyway, so that not computing them needs no warning.
bool gives_data(const Instruction& instruction, Role role) {
  return (role != Role::math && role != Role::queued) || instruction.traits().is_mma();
}

/// Whether a plan needs the side effect. Each needs those that branch or synchronise.
bool is_in_scope(const SideEffect& effect, std::uint32_t index, const Scope& scope) {
  if (scope.extent == Extent::timing) return true;
  const bool surveys = scope.extent == Extent::survey;
  switch (effect.kind) {
    case SideEffect::Kind::plain:
    case SideEffect::Kind::sleep:
    case SideEffect::Kind::shuffle:
    case SideEffect::Kind::constant:
    case SideEffect::Kind::local: return false;
    case SideEffect::Kind::texture: return surveys;
    case SideEffect::Kind::shared:
      return effect.is_sm80_mbarrier || effect.shape.sharing == AccessShape::Sharing::one_wins ||
             (surveys && scope.differing[index]);
    case SideEffect::Kind::global:
    case SideEffect::Kind::generic: return surveys || effect.is_sm80_mbarrier;
    case SideEffect::Kind::async_copy: return surveys || scope.carriers.contains(index);
    default: return true;
  }
}

Decoded decode_program(const CompiledKernel& kernel, const ConstantBank& constants, const Scope& scope) {
  const auto& instructions = kernel.program.instructions;
  const bool has_sm80_mbarriers = std::ranges::any_of(
      instructions, [](const Instruction& each) { return each.opcode == "ATOMS" && each.has("ARRIVE"); });
  Decoded decoded;
  for (std::uint32_t index = 0; index < instructions.size(); ++index) {
    const Instruction& instruction = instructions[index];
    const Role role = kernel.roles[index];
    Decoder for_effect(instruction, constants);
    SideEffect& effect = decoded.effects.emplace_back(decode_side_effect(for_effect, index, role));
    if (const auto cases = kernel.graph.cases.find(index); cases != kernel.graph.cases.end())
      effect.cases = cases->second;
    if (kernel.failed_assertions.contains(index)) effect.kind = SideEffect::Kind::failed_assertion;
    effect.is_sm80_mbarrier |= has_sm80_mbarriers && instruction.opcode == "LDS" && effect.shape.bytes == 4;
    if (!is_in_scope(effect, index, scope)) effect = {};
    const bool carries = scope.carriers.contains(index);
    if (scope.extent != Extent::timing && effect.kind == SideEffect::Kind::async_copy && !carries) effect.shared = {};

    Decoder for_values(instruction, constants);
    for_values.follows_memory = scope.followed[index] && !carries;
    if (effect.kind == SideEffect::Kind::call_outside) {
      constexpr int kResultRegister = 4;
      for (int word = 0; word < 2; ++word) {
        for_values.emit(unknown_value(static_cast<Slot>(kFirstGeneral + kResultRegister + word), kThreadInGrid, word));
      }
    } else if (scope.extent == Extent::timers && reads_timer(instruction)) {
      for_values.emit(timer_action(for_values));
    } else if (effect.signal != Signal::wait) {
      decode_values(for_values);
    }
    for (Action& action : for_values.actions) action.instruction = index;
    decoded.actions.push_back(std::move(for_values.actions));
    decoded.missing_offsets.push_back(for_values.missing_offset);
    decoded.refused.push_back(for_values.refused && !gives_data(instruction, role));
  }
  return decoded;
}

bool reads_missing(const std::vector<Action>& actions) {
  return std::any_of(actions.begin(), actions.end(), [](const Action& action) {
    return std::any_of(action.sources.begin(), action.sources.end(),
                       [](const Source& source) { return source.slot == kMissing; });
  });
}

void require_arguments(const Plan& plan, const Decoded& decoded, const FlowGraph& graph) {
  if (std::none_of(decoded.actions.begin(), decoded.actions.end(), reads_missing)) return;
  const ActionLists needed = slice(graph, decoded.effects, decoded.actions, Roots::branches);
  const auto first = std::find_if(needed.begin(), needed.end(), reads_missing);
  if (first == needed.end()) return;
  const std::size_t index = first - needed.begin();
  throw error_at(plan.program, index,
                 fmt::format("a branch depends on {}, which has no value; give --arg for every parameter up to it",
                             plan.constants.describe_missing(*decoded.missing_offsets[index])));
}

void note_beforehand(Plan& plan, const Decoded& decoded, const ActionLists& needed) {
  for (std::uint32_t index = 0; index < needed.size(); ++index) {
    if (reads_missing(needed[index])) plan.assumptions.note(index, Assumed::missing_argument);
    if (decoded.refused[index] && !needed[index].empty()) plan.assumptions.note(index, Assumed::no_semantics);
  }
}

std::vector<Slot> slots_in_use(const Plan& plan) {
  std::bitset<kSlots> used;
  const auto use = [&](const Source& source) { used.set(source.slot); };
  for (const StepEnd& stop : plan.stops) for_each_source(stop.effect, use);
  for (const Action& action : plan.actions) {
    std::for_each(action.sources.begin(), action.sources.end(), use);
    for (const Slot result : action.results) use({result});
  }
  std::vector<Slot> slots;
  for (int slot = 0; slot < kSlots; ++slot) {
    if (slot < kFirstBarrier || used[slot]) slots.push_back(static_cast<Slot>(slot));
  }
  return slots;
}

bool has_action(std::span<const Action> actions, Action::Kind kind) {
  return std::ranges::find(actions, kind, &Action::kind) != actions.end();
}

bool loads_from_shared_memory(const std::vector<Action>& actions) {
  return std::ranges::any_of(actions, [](const Action& action) {
    return action.kind == Action::Kind::load && action.addressing != Addressing::global;
  });
}

/// A loop with a strong load need not poll: it may run to a count, and only load past L1.
void mark_meetings(Plan& plan) {
  const CompiledKernel& kernel = plan.kernel;
  if (std::ranges::any_of(kernel.graph.forks, &Fork::polls)) {
    const std::vector<bool> on_data = effects_that_depend_on(plan, Origin::data);
    for (StepEnd& stop : plan.stops) stop.polls = stop.fork.polls && on_data[stop.instruction];
  }
  plan.polls = std::ranges::any_of(plan.stops, &StepEnd::polls);
  for (StepEnd& stop : plan.stops) {
    const Role role = kernel.roles[stop.instruction];
    const bool is_strong =
        plan.program.instructions[stop.instruction].has("STRONG") || kernel.graph.polls[stop.instruction];
    stop.meets_others = plan.extent == Extent::survey &&
                        (role == Role::global_atomic || (plan.polls && is_strong && is_global_access(role)));
  }
}

void mark_private_steps(Plan& plan) {
  const auto uses_memory = [](const Action& action) { return action.kind >= Action::Kind::load; };
  bool is_private = false;
  for (auto index = static_cast<std::uint32_t>(plan.starts.size()); index-- > 0;) {
    if (const StepEnd& stop = plan.stop_at(index); stop.instruction == index) is_private = stop.effect.steers();
    is_private &= std::ranges::none_of(plan.actions_of(index), uses_memory);
    plan.starts[index].is_private = is_private;
  }
}

bool are_warps_alike(const Plan& plan) {
  if (plan.warps_interact || plan.extent > Extent::timers) return false;
  const std::vector<bool> differs = effects_that_depend_on(plan, Origin::warp);
  return std::ranges::none_of(plan.stops, [&](const StepEnd& stop) {
    return stop.share_taken || (stop.effect.steers() && differs[stop.instruction]);
  });
}

/// What all clusters load from the same place is no more than a parameter.
bool clusters_follow_content(const Plan& plan, const Scope& scope) {
  bool reads_buffers = false;
  bool differs = false;
  for (const Action& action : plan.actions) {
    if (action.kind != Action::Kind::load) continue;
    reads_buffers |= action.addressing <= Addressing::global;
    differs |= scope.differing.empty() || scope.differing[action.instruction];
  }
  return reads_buffers && differs && plan.buffers.any_content();
}

void lay_out(Plan& plan, const Decoded& decoded, const ActionLists& needed, const Scope& scope) {
  const bool needs_shared_memory = std::ranges::any_of(needed, loads_from_shared_memory);
  for (std::uint32_t index = 0; index < needed.size(); ++index) {
    const auto first_action = static_cast<std::uint32_t>(plan.actions.size());
    plan.starts.push_back({first_action, static_cast<std::uint32_t>(plan.stops.size())});
    plan.actions.insert(plan.actions.end(), needed[index].begin(), needed[index].end());
    const SideEffect& effect = decoded.effects[index];
    if (effect.kind == SideEffect::Kind::none && index + 1 < needed.size()) continue;
    plan.stops.push_back({.instruction = index,
                          .first_action = first_action,
                          .end_action = static_cast<std::uint32_t>(plan.actions.size()),
                          .memo = plan.memos,
                          .counter = plan.counters,
                          .effect = effect,
                          .fork = plan.kernel.graph.forks[index],
                          .buffer = scope.buffer_of_access.empty() ? nullptr : scope.buffer_of_access[index],
                          .draws_ticket = has_action(needed[index], Action::Kind::ticket),
                          .carries_data = needs_shared_memory && scope.carriers.contains(index)});
    if (effect.is_access()) plan.memos += effect.kind == SideEffect::Kind::async_copy ? 2 : 1;
    if (effect.forks()) ++plan.counters;
  }
  plan.slots = slots_in_use(plan);
  plan.follows_content = clusters_follow_content(plan, scope);
  plan.draws_tickets = has_action(plan.actions, Action::Kind::ticket);
  plan.warps_interact = plan.kernel.has_mbarriers || plan.kernel.uses_tensor_memory || plan.draws_tickets ||
                        has_action(plan.actions, Action::Kind::store) ||
                        std::ranges::any_of(plan.stops, &StepEnd::carries_data);
}

/// Finds the instruction that --trips, --taken or --access names. `suits` says which instructions the flag applies to.
template <typename Suits>
StepEnd& stop_named_by_flag(Plan& plan, std::string_view flag, std::uint64_t address, std::string_view wanted,
                            Suits suits) {
  StepEnd* nearest = nullptr;
  const auto distance = [&](const StepEnd& stop) {
    const std::uint64_t at = plan.program.instructions[stop.instruction].address;
    return std::max(at, address) - std::min(at, address);
  };
  for (StepEnd& stop : plan.stops) {
    if (suits(stop) && (nearest == nullptr || distance(stop) < distance(*nearest))) nearest = &stop;
  }
  if (nearest != nullptr && distance(*nearest) == 0) {
    plan.assumptions.note(nearest->instruction, Assumed::unused_flag);
    return *nearest;
  }
  const std::string hint = nearest == nullptr ? "the kernel has none"
                                              : fmt::format("the nearest is at {:#x}",
                                                            plan.program.instructions[nearest->instruction].address);
  throw InputError(fmt::format("{}: there is no {} at {:#x}; {}", flag, wanted, address, hint));
}

void apply_overrides(Plan& plan, const DataBehaviour& data) {
  const auto forks = [](const StepEnd& stop) { return stop.effect.steers() && stop.effect.is_conditional(); };
  for (const auto& [address, trips] : data.trips) {
    stop_named_by_flag(plan, "--trips", address, "branch that ends a loop", [&](const StepEnd& stop) {
      return forks(stop) && stop.fork.loop >= 0;
    }).trips = trips;
  }
  for (const auto& [address, share] : data.share_taken) {
    if (data.trips.contains(address)) throw InputError(fmt::format("--trips and --taken both name {:#x}", address));
    stop_named_by_flag(plan, "--taken", address, "conditional branch", forks).share_taken = share;
  }
  for (const auto& [address, pattern] : data.access) {
    const auto is_named = [&, at = address](const StepEnd& stop) {
      return stop.effect.is_access() && plan.program.instructions[stop.instruction].address == at;
    };
    if (plan.extent != Extent::timing && std::ranges::none_of(plan.stops, is_named)) continue;  // it is left out
    stop_named_by_flag(plan, "--access", address, "load, store or atomic", [](const StepEnd& stop) {
      return stop.effect.is_access();
    }).pattern = pattern;
  }
}

}  // namespace

InputError error_at(const Program& program, std::size_t index, std::string_view cause) {
  const Instruction& instruction = program.instructions[index];
  return {program.location_of(instruction), cause, instruction.written};
}

Plan::Plan(const CompiledKernel& compiled, const ConstantBank& banks, const Buffers& allocations,
           const DataBehaviour& data, const Scope& scope)
    : kernel(compiled),
      program(compiled.program),
      constants(banks),
      buffers(allocations),
      shape(banks.shape()),
      extent(scope.extent),
      started(scope.first_wave ? Dim3{*scope.first_wave} : shape.grid_in_clusters()),
      assumptions(program.instructions.size()) {
  Decoded decoded = decode_program(kernel, constants, scope);
  cut_unknown_chains(kernel.graph, decoded.actions);
  require_arguments(*this, decoded, kernel.graph);
  const ActionLists needed = slice(kernel.graph, decoded.effects, decoded.actions, Roots::effects);
  note_beforehand(*this, decoded, needed);
  lay_out(*this, decoded, needed, scope);
  mark_private_steps(*this);
  mark_meetings(*this);
  apply_overrides(*this, data);
  warps_are_alike = are_warps_alike(*this);
}

}  // namespace smsp::exec
