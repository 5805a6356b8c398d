// Executes a launch's clusters with no timing, to learn how much work each has and which lines it touches. That is far
// cheaper than timing them, so most grids are executed whole. Of a larger one, and of one that sweeps through its
// arrays, the first and the last clusters show what L2 sees, a census counts the work of all, and samples show what the
// accesses of each kind of cluster cost.
#pragma once

#include <deque>
#include <vector>

#include "exec/launch/launch.hpp"
#include "timing/chip/contention.hpp"

namespace smsp::grid {

/// A part of the grid whose clusters use memory in the same way. Most grids are one stretch.
struct Stretch {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  /// Clusters [first, head_end) and [tail, end) have their touches. Both are `end` when all were executed.
  std::uint64_t head_end = 0;
  std::uint64_t tail = 0;
  std::vector<ClusterRecord> with_touches;
};

/// Neighbours in the grid that do what one executed cluster does, but for the trips of their loops.
struct ClusterRun {
  std::uint64_t first = 0;
  std::uint64_t count = 1;
  const ClusterRecord* record = nullptr;
  double scale = 1;  ///< their mean work over that one's
  std::uint32_t stretch = 0;
  std::uint32_t block_class = 0;  ///< the number of their class, from classes.hpp

  [[nodiscard]] double instructions_of_block() const {
    return scale * static_cast<double>(record->heaviest_block.instructions);
  }
  [[nodiscard]] double sectors() const { return scale * static_cast<double>(record->sectors); }
};

struct Survey {
  std::uint64_t clusters = 0;  ///< in the grid
  std::vector<Stretch> stretches;
  double depth = 1;            ///< the part of each cluster with touches that was executed
  double growth = 1;           ///< the lines of a whole cluster over those of that part
  std::vector<double> sweeps;  ///< by instruction, the lines that it moves on by for each cluster; empty with no sweeps
  std::deque<ClusterRecord> samples;  ///< whole ones
  std::vector<ClusterRun> runs;       ///< of the whole grid, in order
  bool is_counted = true;             ///< or some clusters are taken to be like the nearest sample
  Contention contention;
  exec::Assumptions assumptions{0};

  /// Null for a cluster that has none.
  [[nodiscard]] const ClusterRecord* touches_of(std::uint64_t cluster) const;
  [[nodiscard]] std::uint32_t stretch_of(std::uint64_t cluster) const;
};

/// `at_once` is how many clusters the GPU holds. With `everything`, no grid is too large to execute whole.
/// Throws InputError for a trap or a deadlock.
Survey survey_grid(const PreparedLaunch& launch, const Arch& arch, std::uint64_t at_once, bool everything);

}  // namespace smsp::grid
