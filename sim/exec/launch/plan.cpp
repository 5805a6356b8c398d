#include "exec/launch/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>

#include "exec/launch/slice.hpp"

namespace smsp::exec {
namespace {

/// Every instruction, before slicing.
struct Decoded {
  std::vector<Event> events;
  ActionLists actions;
  std::vector<std::optional<std::int64_t>> missing_offsets;
  std::vector<bool> refused;  ///< computes something that has no semantics here
};

/// Whether the results of such an instruction are data by their nature.
bool gives_data(const Instruction& instruction, Role role) {
  return (role != Role::math && role != Role::queued) || instruction.opcode.ends_with("MMA");
}

Decoded decode_program(const Program& program, const ConstantBank& constants, const Arch& arch) {
  Decoded decoded;
  for (std::uint32_t index = 0; index < program.instructions.size(); ++index) {
    const Instruction& instruction = program.instructions[index];
    const Role role = arch.class_of(instruction)->role;
    Decoder for_event(instruction, constants);
    const Event& event = decoded.events.emplace_back(decode_event(for_event, index, role));
    if (event.kind >= Event::Kind::branch && event.kind <= Event::Kind::branch_if_converged &&
        event.target == kNowhere) {
      throw error_at(program, index, "a launch needs the whole kernel, but this branch leads out of the listing");
    }
    Decoder for_values(instruction, constants);
    if (event.kind == Event::Kind::call_outside) {
      constexpr int kResultRegister = 4;
      for (int word = 0; word < 2; ++word) {
        for_values.emit(unknown_value(static_cast<Slot>(kFirstGeneral + kResultRegister + word), kThreadInGrid, word));
      }
    } else if (event.signal != Signal::wait) {
      decode_values(for_values);
    }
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
  const ActionLists needed = slice(graph, decoded.events, decoded.actions, Roots::branches);
  const auto first = std::find_if(needed.begin(), needed.end(), reads_missing);
  if (first == needed.end()) return;
  const std::size_t index = first - needed.begin();
  throw error_at(plan.program, index,
                 fmt::format("a branch depends on {}, which has no value; give --arg for every parameter up to it",
                             plan.constants.describe_missing(*decoded.missing_offsets[index])));
}

bool involves_cluster(const Instruction& instruction) {
  return instruction.opcode == "UCGABAR_WAIT" || instruction.has("MULTICAST");
}

void note_beforehand(Plan& plan, const Decoded& decoded, const ActionLists& needed) {
  for (std::uint32_t index = 0; index < needed.size(); ++index) {
    const Instruction& instruction = plan.program.instructions[index];
    if (reads_missing(needed[index])) plan.assumptions.note(index, Assumed::missing_argument);
    if (decoded.refused[index] && !needed[index].empty()) plan.assumptions.note(index, Assumed::no_semantics);
    if (involves_cluster(instruction)) plan.assumptions.note(index, Assumed::lone_cluster);
    if (decoded.events[index].signal == Signal::copy_out && instruction.opcode.starts_with("UTMA")) {
      plan.assumptions.note(index, Assumed::tensor_store);
    }
  }
}

std::vector<Slot> slots_in_use(const Plan& plan) {
  std::bitset<kSlots> used;
  const auto use = [&](const Source& source) { used.set(source.slot); };
  for (const Stop& stop : plan.stops) for_each_source(stop.event, use);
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

void lay_out(Plan& plan, const Decoded& decoded, const FlowGraph& graph, const ActionLists& needed) {
  int memos = 0;
  for (std::uint32_t index = 0; index < needed.size(); ++index) {
    const auto first_action = static_cast<std::uint32_t>(plan.actions.size());
    plan.starts.push_back({first_action, static_cast<std::uint32_t>(plan.stops.size())});
    plan.actions.insert(plan.actions.end(), needed[index].begin(), needed[index].end());
    const Event& event = decoded.events[index];
    if (event.kind == Event::Kind::none && index + 1 < needed.size()) continue;
    plan.stops.push_back({index, first_action, static_cast<std::uint32_t>(plan.actions.size()), memos, plan.counters,
                          event, graph.forks[index]});
    if (event.is_access()) memos += event.kind == Event::Kind::async_copy ? 2 : 1;
    if (event.forks()) ++plan.counters;
  }
  plan.slots = slots_in_use(plan);
  plan.memos.resize(memos);
  plan.loops = graph.loops;
}

/// The stop that a flag names. `suits` says which could be meant.
template <typename Suits>
Stop& stop_at(Plan& plan, std::string_view flag, std::uint64_t address, std::string_view wanted, Suits suits) {
  Stop* nearest = nullptr;
  const auto distance = [&](const Stop& stop) {
    const std::uint64_t at = plan.program.instructions[stop.instruction].address;
    return std::max(at, address) - std::min(at, address);
  };
  for (Stop& stop : plan.stops) {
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
  const auto forks = [](const Stop& stop) { return stop.event.steers() && stop.event.is_conditional(); };
  for (const auto& [address, trips] : data.trips) {
    stop_at(plan, "--trips", address, "branch that ends a loop", [&](const Stop& stop) {
      return forks(stop) && stop.fork.loop >= 0;
    }).trips = trips;
  }
  for (const auto& [address, share] : data.share_taken) {
    if (data.trips.contains(address)) throw InputError(fmt::format("--trips and --taken both name {:#x}", address));
    stop_at(plan, "--taken", address, "conditional branch", forks).share_taken = share;
  }
  for (const auto& [address, pattern] : data.access) {
    stop_at(plan, "--access", address, "load, store or atomic", [](const Stop& stop) {
      return stop.event.is_access();
    }).pattern = pattern;
  }
}

}  // namespace

InputError error_at(const Program& program, std::size_t index, std::string_view cause) {
  const Instruction& instruction = program.instructions[index];
  return {program.location_of(instruction), cause, instruction.written};
}

Plan::Plan(const Program& kernel, const Launch& launch, const Arch& arch)
    : program(kernel),
      grid(launch.grid.value_or(Dim3{static_cast<std::uint32_t>(arch.sms)})),
      block(launch.block),
      constants(kernel, launch, grid, arch),
      assumptions(kernel.instructions.size()) {
  Decoded decoded = decode_program(program, constants, arch);
  const FlowGraph graph = build_flow_graph(program, decoded.events);
  cut_unknown_chains(graph, decoded.actions);
  require_arguments(*this, decoded, graph);
  const ActionLists needed = slice(graph, decoded.events, decoded.actions, Roots::events);
  note_beforehand(*this, decoded, needed);
  lay_out(*this, decoded, graph, needed);
  apply_overrides(*this, launch.data);
}

}  // namespace smsp::exec
