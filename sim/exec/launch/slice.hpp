// Finds the actions that a path depends on. The rest of a kernel needs no values.
#pragma once

#include "exec/launch/flow_graph.hpp"

namespace smsp::exec {

/// By instruction.
using ActionLists = std::vector<std::vector<Action>>;

/// Cuts the chains that only carry loaded data: where an input is unknown on every path, floating-point results
/// become unknown values and comparisons stop reading that input.
void cut_unknown_chains(const FlowGraph& graph, ActionLists& actions);

enum class Roots : std::uint8_t {
  branches,  ///< only what could make the way of a branch known
  effects,   ///< everything that side effects read
};

/// The actions that the roots depend on. Through memory they depend on every followed store to a space that they read.
ActionLists slice(const FlowGraph& graph, std::span<const SideEffect> effects, const ActionLists& actions, Roots roots);

/// Calls `visit` with every source that a side effect reads.
template <typename Visit>
void for_each_source(const SideEffect& effect, Visit visit) {
  for (const Source& source : {effect.operand, effect.amount, Source{effect.barrier}, effect.destination})
    visit(source);
  for (const Source& source : effect.coordinates) visit(source);
  for (const Address* address : {&effect.address, &effect.shared}) {
    for (const Source& source : {address->base[0], address->base[1], address->uniform[0], address->uniform[1]}) {
      visit(source);
    }
  }
}

}  // namespace smsp::exec
