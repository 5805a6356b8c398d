// A launch, a copy or a library call, as the chip's simulation takes it: plain numbers, with no code. Times are in
// microseconds. As everywhere in this folder, a launch with no clusters has one block in each.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace smsp::grid {

/// What can hold a launch up. The first few are the units that the chip has only once, and which blocks queue for.
enum class Bound : std::uint8_t {
  device_memory,
  l2,
  atomics,  ///< the slice of L2 that carries out the most of them
  link_to_device,
  link_to_host,
  dispatcher,
  retries,  ///< of a compare-and-swap, also that of a lock
  other_blocks,
  timer,
  sms,
};

inline constexpr std::size_t kSharedUnits = static_cast<std::size_t>(Bound::dispatcher);
inline constexpr auto kBoundNames =
    std::to_array<std::string_view>({"device_memory", "l2", "atomics", "link_to_device", "link_to_host", "dispatcher",
                                     "retries", "other_blocks", "timer", "sms"});
static_assert(kBoundNames.size() == static_cast<std::size_t>(Bound::sms) + 1);

template <typename Value, std::size_t kCount = kBoundNames.size()>
struct ByBound : std::array<Value, kCount> {
  Value& operator[](Bound bound) { return this->at(static_cast<std::size_t>(bound)); }
  const Value& operator[](Bound bound) const { return this->at(static_cast<std::size_t>(bound)); }
};

/// A point in a block's run at which it meets others.
struct Mark {
  enum class Kind : std::uint8_t {
    signal,             ///< it writes what others may wait for
    wait,               ///< until the cluster `back` before it has come as far as `signal_at`
    grid_barrier,       ///< until all clusters have come to theirs
    starts_dependents,  ///< once all have, a programmatic dependent launch may start
    awaits_dependency,  ///< until the launch that this one overlaps has ended
  };

  float at = 0;  ///< from 0 at the block's start to 1 at its end
  Kind kind = Kind::signal;
  std::uint32_t back = 0;
  float signal_at = 0;

  bool operator==(const Mark&) const = default;
};

/// Neighbours in the grid that cost the same. All figures are for one of them.
struct LikeClusters {
  std::uint64_t count = 1;
  double alone = 0;  ///< for how long it holds its place, if nothing else runs there
  double busy = 0;   ///< for how much of that it holds the busiest unit of its SM
  ByBound<double, kSharedUnits> holds{};
  double holds_gpc = 0;  ///< the way from L2 into its GPC
  double timed_wait = 0;
  double successes = 0;  ///< of its compare-and-swaps on the most contended word, which come one after another
  double drain = 0;      ///< by how much the slowest SM lags behind, when these are its last
  std::uint32_t first_mark = 0;
  std::uint32_t end_mark = 0;
};

/// What one success costs at a word that `n` threads are trying for: `least` plus `each` times n, or `queued` times n
/// if that is more.
struct RetryCost {
  double least = 0;
  double each = 0;
  double queued = 0;
};

struct Workload {
  std::vector<LikeClusters> runs;  ///< in the order of the grid
  std::vector<Mark> marks;
  std::uint64_t clusters = 0;
  int cluster_size = 1;    ///< 0 for a copy, which needs no SM
  int blocks_at_once = 1;  ///< on one SM
  double setup = 0;        ///< before its first block starts
  double dispatch_interval = 0;
  double handover = 0;  ///< from a signal until the block that polls for it goes on
  bool has_waits = false;
  RetryCost retry;
  double microseconds = 0;  ///< with the GPU to itself; 0 until that is known
};

}  // namespace smsp::grid
