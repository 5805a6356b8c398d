// Counts the work of every cluster of a grid that is too large to execute with its addresses. Clusters are proved alike
// from the code where that is possible, and otherwise each one's branches are executed.
#pragma once

#include <optional>
#include <vector>

#include "exec/launch/launch.hpp"

namespace smsp::grid {

/// Neighbours in the grid that each have this work.
struct CountedRun {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  Work work;
};

/// In the order of the grid. Returns nothing if even the branches alone would take more than a few seconds, or
/// much less where nothing suggests that the clusters differ.
std::optional<std::vector<CountedRun>> count_work(const PreparedLaunch& launch, bool clusters_differ);

}  // namespace smsp::grid
