#include "exec/launch/slice.hpp"

#include <algorithm>
#include <bitset>
#include <set>
#include <utility>

namespace smsp::exec {
namespace {

/// Words of local memory at a fixed offset from the stack pointer are told apart, in this many classes.
constexpr int kSpillClasses = 120;
constexpr int kFirstFlagBit = kSlots;
constexpr int kFirstSpillBit = kFirstFlagBit + int{kFlags};
constexpr auto kStackPointer = static_cast<Slot>(kFirstGeneral + 1);

/// Slots, then predicates, then local memory.
using Places = std::bitset<kFirstSpillBit + kSpillClasses>;

Places spills_of(const Action& action) {
  const bool fixed = action.sources[0].slot == kStackPointer && action.sources[1].slot == kZero;
  return fixed ? Places().set(kFirstSpillBit + action.sources[1].apply(0) / 4 % kSpillClasses)
               : ~Places() << kFirstSpillBit;
}

/// Calls `update` on blocks until none reports a change. One that does makes those in its `affected` due again.
template <typename Order, typename Update>
void settle(const FlowGraph& graph, std::vector<std::uint32_t> BasicBlock::*affected, Update update) {
  std::set<std::uint32_t, Order> due;
  for (std::uint32_t block = 0; block < graph.blocks.size(); ++block) due.insert(block);
  while (!due.empty()) {
    const std::uint32_t block = due.extract(due.begin()).value();
    if (update(block)) due.insert((graph.blocks[block].*affected).begin(), (graph.blocks[block].*affected).end());
  }
}

bool gives_unknown(const Action& action, const Places& unknown) {
  const auto is_unknown = [&](const Source& source) { return unknown[source.slot]; };
  switch (action.kind) {
    case Action::Kind::data: return true;
    case Action::Kind::store: return false;
    case Action::Kind::selection: return is_unknown(action.sources[0]) && is_unknown(action.sources[1]);
    default: return std::any_of(action.sources.begin(), action.sources.end(), is_unknown);
  }
}

void follow_unknown(const Action& action, Places& unknown) {
  const bool gives = gives_unknown(action, unknown);
  for (const Slot result : action.results) unknown[result] = gives && (action.guard.always() || unknown[result]);
}

void cut_action(const Action& action, const Places& unknown, std::vector<Action>& into) {
  if (action.kind == Action::Kind::floating && gives_unknown(action, unknown)) {
    for (const Slot result : action.results) {
      if (result == kSink) continue;
      into.push_back(unknown_value(result, kThreadInGrid, scramble(result)));
      into.back().guard = action.guard;
    }
    return;
  }
  into.push_back(action);
  if (action.kind == Action::Kind::store && unknown[action.sources.back().slot])
    into.back().sources.back() = {kUnknown};
  if (action.kind != Action::Kind::comparison) return;
  for (Source& source : into.back().sources) {
    if (unknown[source.slot]) source = {kUnknown};
  }
}

// Masks of the memories that other warps can reach, where liveness cannot follow the order of the code.
constexpr unsigned kSharedMemory = 1;
constexpr unsigned kGlobalMemory = 2;

unsigned memories_of(const Action& action) {
  if (action.addressing == Addressing::generic) return kSharedMemory | kGlobalMemory;
  return action.addressing == Addressing::global ? kGlobalMemory : kSharedMemory;
}

class Liveness {
 public:
  Liveness(const FlowGraph& graph, std::span<const SideEffect> effects, const ActionLists& actions, Roots roots)
      : graph_(graph), effects_(effects), actions_(actions), roots_(roots), live_in_(graph.blocks.size()) {}

  /// Walks a block backwards and says whether more is now live at its start. Adds its live actions to `kept`, if any.
  bool walk(std::uint32_t index, ActionLists* kept) {
    const BasicBlock& block = graph_.blocks[index];
    Places live;
    for (const std::uint32_t successor : block.successors) live |= live_in_[successor];
    for (std::uint32_t at = block.end; at-- > block.begin;) {
      for (auto action = actions_[at].rbegin(); action != actions_[at].rend(); ++action) {
        if (!is_needed(*action, live)) continue;
        pass(*action, live);
        if (kept != nullptr) (*kept)[at].insert((*kept)[at].begin(), *action);
      }
      pass(effects_[at], live);
    }
    return std::exchange(live_in_[index], live) != live;
  }

  unsigned memories_read = 0;

 private:
  bool is_needed(const Action& action, Places& live) const {
    if (action.kind == Action::Kind::store && (memories_of(action) & memories_read) != 0) return true;
    if (action.kind == Action::Kind::spill) return (live & spills_of(action)).any();
    live.reset(kSink);
    return live[action.results[0]] || live[action.results[1]] || live[kFirstFlagBit + action.flag_results[0]] ||
           live[kFirstFlagBit + action.flag_results[1]];
  }

  void pass(const Action& action, Places& live) {
    if (action.guard.always()) {
      for (const Slot result : action.results) live.reset(result);
      for (const Flag flag : action.flag_results) live.reset(kFirstFlagBit + flag);
    }
    const bool reads_memory = action.kind == Action::Kind::load || action.kind == Action::Kind::ticket ||
                              (action.kind == Action::Kind::store && action.results[0] != kSink);
    if (roots_ == Roots::branches && (action.kind == Action::Kind::data || reads_memory)) return;
    if (reads_memory) memories_read |= memories_of(action);
    if (action.kind == Action::Kind::reload) live |= spills_of(action);
    live.set(kFirstFlagBit + action.guard.flag);
    for (const Condition& condition : action.conditions) live.set(kFirstFlagBit + condition.flag);
    for (const Source& source : action.sources) live.set(source.slot);
  }

  void pass(const SideEffect& effect, Places& live) {
    if (effect.kind == SideEffect::Kind::none || (roots_ == Roots::branches && !effect.steers())) return;
    if (effect.has_tensor_map) memories_read |= kGlobalMemory;
    if (effect.is_sm80_mbarrier) memories_read |= kSharedMemory;
    if (effect.kind == SideEffect::Kind::convergence_setup && effect.guard.always()) live.reset(effect.barrier);
    live.set(kFirstFlagBit + effect.guard.flag);
    if (effect.signal != Signal::wait) {
      live.set(kFirstFlagBit + effect.condition.flag);
    } else if (effect.guard.always()) {
      live.reset(kFirstFlagBit + effect.condition.flag);
    }
    if (effect.kind != SideEffect::Kind::convergence_setup)
      for_each_source(effect, [&](const Source& in) { live.set(in.slot); });
  }

  const FlowGraph& graph_;
  std::span<const SideEffect> effects_;
  const ActionLists& actions_;
  Roots roots_;
  std::vector<Places> live_in_;
};

}  // namespace

void cut_unknown_chains(const FlowGraph& graph, ActionLists& actions) {
  const Places everything = ~Places().set(kZero).set(kMissing);
  std::vector<Places> unknown_out(graph.blocks.size(), everything);
  const auto unknown_in = [&](std::uint32_t block) {
    Places unknown = block == 0 ? Places().set(kUnknown) : everything;
    for (const std::uint32_t predecessor : graph.blocks[block].predecessors) unknown &= unknown_out[predecessor];
    return unknown;
  };
  settle<std::less<>>(graph, &BasicBlock::successors, [&](std::uint32_t block) {
    Places unknown = unknown_in(block);
    for (std::uint32_t at = graph.blocks[block].begin; at < graph.blocks[block].end; ++at) {
      for (const Action& action : actions[at]) follow_unknown(action, unknown);
    }
    return std::exchange(unknown_out[block], unknown) != unknown;
  });
  for (std::uint32_t block = 0; block < graph.blocks.size(); ++block) {
    Places unknown = unknown_in(block);
    for (std::uint32_t at = graph.blocks[block].begin; at < graph.blocks[block].end; ++at) {
      for (const Action& action : std::exchange(actions[at], {})) {
        cut_action(action, unknown, actions[at]);
        follow_unknown(action, unknown);
      }
    }
  }
}

ActionLists slice(const FlowGraph& graph, std::span<const SideEffect> effects, const ActionLists& actions,
                  Roots roots) {
  Liveness liveness(graph, effects, actions, roots);
  for (std::optional<unsigned> memories; memories != liveness.memories_read;) {
    memories = liveness.memories_read;
    settle<std::greater<>>(graph, &BasicBlock::predecessors,
                           [&](std::uint32_t block) { return liveness.walk(block, nullptr); });
  }
  ActionLists kept(actions.size());
  for (std::uint32_t block = 0; block < graph.blocks.size(); ++block) liveness.walk(block, &kept);
  return kept;
}

}  // namespace smsp::exec
