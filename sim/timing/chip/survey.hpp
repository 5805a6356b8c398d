// Executes a launch's clusters with no timing, to learn how much work each has and which lines it touches. That is far
// cheaper than timing them, so nearly every grid is executed whole. Of a larger one, the first and the last clusters
// show what L2 sees, and a sample of the others shows their work.
#pragma once

#include <vector>

#include "timing/lowering/launch_job.hpp"
#include "timing/sm/base/scatter.hpp"

namespace smsp::grid {

/// L2 is simulated for one line of every so many, and is as many times smaller.
inline constexpr int kLineSampling = 32;

/// Exactly one of each aligned run of lines is sampled, so that any dense buffer is sampled in proportion.
inline std::uint64_t sampled_line(std::uint64_t run) { return run * kLineSampling + scatter(run) % kLineSampling; }

/// One instruction's use of a sampled line.
struct Touch {
  std::uint64_t line = 0;
  float serial_time = 0;  ///< in the serial cycles of its cluster
  std::uint32_t instruction = 0;
  std::uint8_t sectors = 0;
  std::uint8_t bytes_per_sector = 0;  ///< on average: a store may fill only a part of each
  std::uint8_t rank = 0;
  std::uint8_t receivers = 1;  ///< of a multicast
};

/// The atomics and reductions of a cluster on neighbouring lines, which one slice of L2 carries out in turn.
struct Updates {
  std::uint64_t slice = 0;
  std::uint64_t lines = 0;
  // The lanes of those that have one address for the whole warp, which `lines` leaves out.
  std::uint64_t floats = 0;
  std::uint64_t integers = 0;
};

struct ClusterRecord {
  std::uint64_t index = 0;
  Work work;                     ///< of all its warps
  Work heaviest_block;           ///< by instructions
  std::int64_t serial_time = 0;  ///< the serial cycles of its longest chain of warps
  std::int64_t sectors = 0;      ///< that it reads or writes in global memory, before L1
  std::int64_t stored_sectors = 0;
  std::uint64_t steps = 0;
  std::uint64_t effort = 0;  ///< what executing it cost
  bool whole = true;         ///< or only its first part was executed
  std::vector<Touch> touches;
  std::vector<Updates> updates;  ///< of the first few slices only: a cluster that has many has no hot spot
  exec::TicketLog tickets;
};

struct Survey {
  std::uint64_t clusters = 0;  ///< in the grid
  /// Clusters [0, head) and [tail, clusters) have their touches. Both are `clusters` when all were executed.
  std::vector<ClusterRecord> with_touches;
  std::uint64_t head = 0;
  std::uint64_t tail = 0;
  double depth = 1;                    ///< the part of each of those that was executed
  std::vector<ClusterRecord> samples;  ///< whole ones from elsewhere, by index
  exec::Assumptions assumptions{0};

  /// Null for a cluster between the head and the tail.
  [[nodiscard]] const ClusterRecord* touches_of(std::uint64_t cluster) const;
  /// The cluster's own record if it was executed whole, or else that of the nearest one that was.
  [[nodiscard]] const ClusterRecord& work_of(std::uint64_t cluster) const;
};

/// `at_once` is how many clusters the GPU holds. With `everything`, no grid is too large to execute whole.
/// Throws InputError for a trap or a deadlock.
Survey survey_grid(const PreparedLaunch& launch, const Chip& chip, std::uint64_t at_once, bool everything);

}  // namespace smsp::grid
