// Finds in the code what can differ from one block to the next, or between the warps of a block. Where no branch does,
// one block or warp stands for all.
#pragma once

#include <vector>

#include "exec/launch/plan.hpp"

namespace smsp::exec {

enum class Origin : std::uint8_t {
  cluster,  ///< its place in the grid
  warp,     ///< its place in its cluster
  data,     ///< what it finds in memory, or reads from a timer
};

/// By instruction: whether its side effect reads a value that comes from there. Data that is not known counts as the
/// same in all clusters and warps, as its guesses are.
std::vector<bool> effects_that_depend_on(const Plan& plan, Origin origin);

/// By instruction: whether a way leads from its basic block to one of the `marked` instructions.
std::vector<bool> leading_to(const FlowGraph& graph, const std::vector<bool>& marked);

}  // namespace smsp::exec
