// What the sub-partitions of an SM have in common.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "timing/sm/base/observer.hpp"
#include "timing/sm/mio/mio.hpp"
#include "timing/sm/sub_partition/alarms.hpp"
#include "timing/sm/sub_partition/fetch.hpp"
#include "timing/sm/sub_partition/queued_units.hpp"
#include "timing/sm/sub_partition/result_bus.hpp"

namespace smsp {

/// Where each job's code and constants lie. One more entry marks the end.
struct JobOffsets {
  std::uint32_t first_line = 0;
  std::uint32_t first_constant = 0;
};

/// Tells the search for a steady state when to look. It does each time that one chosen warp, the pacer, has finished an
/// iteration of a loop.
struct Laps {
  static constexpr int kNobody = -1;
  static constexpr int kPatience = 1 << 16;

  int pacer = kNobody;
  int others = 0;  ///< laps of other warps since the pacer's last
  bool due = false;
  bool recording = false;
  std::size_t recorded = 0;  ///< steps in all warps' periods

  void completed(int warp) {
    if (warp != pacer && pacer != kNobody && ++others < kPatience) return;
    pacer = warp;
    others = 0;
    due = true;
  }
};

struct SmContext {
  static constexpr Cycle kNeverAskedFor = -1;

  SmContext(const Arch& architecture, std::span<const Job> all_jobs, mio::ClusterLink& cluster, Observer* watcher);

  void move_to_back(int sub_partition);
  /// Those of the sub-partitions and of the MIO, without the periods that were skipped.
  [[nodiscard]] Counts simulated_counts() const;
  void describe(Description& state) const;

  const Arch& arch;
  std::span<const Job> jobs;
  Observer* observer;
  std::vector<JobOffsets> offsets;
  Mio mio;
  SharedInstructionCaches instruction_caches;
  QueuedUnits units;
  Alarms alarms;
  ResultBus result_bus;
  std::vector<Cycle> constants;  ///< when each line of constants arrives
  Cycle longest_sleep = 1;       ///< the timer's phase matters within this many cycles
  std::uint32_t shared_math_pipes = 0;
  /// The order in which the sub-partitions may take those pipes. One that has used a pipe moves to the back.
  std::array<std::uint8_t, kMostSubPartitions> priority_order{};
  std::uint32_t wgmma_pipes = 0;  ///< the math pipes that a running wgmma keeps to itself

  Counts counts;           ///< the sub-partitions' own; `pipes` has room for kNoPipe
  Cycle skipped = 0;       ///< the model's own times leave these cycles out
  std::vector<int> ended;  ///< the slots of warps that the SM has yet to take back
  int jobs_waiting = 0;    ///< those with blocks to come
  Laps laps;
};

}  // namespace smsp
