// What the chip's simulation keeps for one operation while it runs.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "timing/chip/busy_sm.hpp"
#include "timing/chip/simulation.hpp"

namespace smsp::grid {

using BlockId = BusySm::BlockId;

/// A bundle that has a place on a group of SMs. It runs in phases, from one of its marks to the next.
struct Resident {
  enum class Stage : std::uint8_t { running, timed_wait, retries, done };

  std::size_t operation = 0;
  const LikeClusters* cost = nullptr;
  Stay stay;
  Stage stage = Stage::running;
  double at = 0;  ///< where its phase ends, from 0 to 1
  std::uint32_t next_mark = 0;
  double served = 0;           ///< when the shared units will have done their part of its phase
  Bound awaited = Bound::sms;  ///< what it waits for, or the shared unit that serves it last
  double waiting_since = 0;
  bool has_triggered = false;

  [[nodiscard]] double weight() const { return static_cast<double>(stay.bundle.count); }
  [[nodiscard]] double load() const { return cost->alone > 0 ? cost->busy / cost->alone : 0; }
};

struct LaunchState {
  struct Waiter {
    BlockId block = 0;
    float signal_at = 0;
  };

  /// `first_sms` has an entry for each group of SMs that can take a cluster.
  LaunchState(const Workload& to_run, std::vector<int> first_sms)
      : workload(to_run),
        first_sm_of_group(std::move(first_sms)),
        bundles(to_run, first_sm_of_group.size()),
        unfinished(to_run.clusters),
        untriggered(to_run.clusters),
        progress(to_run.has_waits ? to_run.clusters : 0, -1) {}

  const Workload& workload;
  std::vector<int> first_sm_of_group;
  Bundles bundles;
  bool has_started = false;
  std::vector<int> first_wave;  ///< the SM of each block of the first wave; empty if they take turns
  std::size_t dealt = 0;        ///< bundles
  std::size_t next_group = 0;
  std::optional<double> round_start;
  std::uint64_t unfinished;
  std::uint64_t untriggered;
  double end = 0;

  std::vector<float> progress;                   ///< by cluster: the last of its signals
  std::multimap<std::uint64_t, Waiter> waiters;  ///< by the cluster that they wait for
  std::vector<BlockId> at_barrier;
  std::vector<BlockId> awaiting_dependency;
  std::deque<BlockId> retrying;  ///< the first of them is having its successes
  double contenders = 0;
};

}  // namespace smsp::grid
