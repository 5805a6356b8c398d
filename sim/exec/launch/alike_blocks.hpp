// Proves that a row of clusters all take the same way, by executing only its first, its second and its last.
//
// The three run side by side. Every value must grow as much from the first to the last as its first step promises, by
// an operation that cannot turn back in between, and every comparison must come out the same on the same side.
#pragma once

#include <vector>

#include "exec/launch/warp_executor.hpp"

namespace smsp::exec {

/// Clusters that are evenly spaced along one axis of the grid.
struct ClusterRow {
  std::uint64_t first = 0;
  std::uint64_t stride = 1;
  std::uint32_t count = 1;
};

class AlikeBlocks {
 public:
  /// The plan must outlive this.
  explicit AlikeBlocks(const Plan& plan);

  /// Whether the code alone shows it for the whole grid.
  [[nodiscard]] bool in_whole_grid() const { return !can_still_differ_.front(); }
  /// False also where it cannot tell.
  bool in_row(const ClusterRow& row);
  /// What the proofs have cost so far, in the units of Walk::effort.
  [[nodiscard]] std::uint64_t effort() const { return effort_; }

 private:
  bool in_warp(const ClusterRow& row, int rank, int warp);

  Execution execution_;
  std::vector<bool> can_still_differ_;  ///< by instruction
  std::uint64_t effort_ = 0;
};

}  // namespace smsp::exec
