// The order of blocks that defines a launch's results, on one core.
//
// Clusters start in the order of their numbers, and each runs to its end unless it waits for global memory to change.
// Then it is set aside and the next starts, up to as many as the GPU holds. Those that are set aside take turns.
#pragma once

#include <list>

#include "exec/compute/cluster.hpp"

namespace smsp::exec::computing {

class InOrder {
 public:
  /// `on_ended` hears how many clusters have ended in all.
  InOrder(const LoadedLaunch& launch, std::function<void(std::uint64_t)> on_ended);

  /// Runs the clusters from `first` up to `end`, and any later ones that they wait for. Returns the first that is left.
  std::uint64_t run(std::uint64_t first, std::uint64_t end);

  [[nodiscard]] const Worker& worker() const { return worker_; }

 private:
  /// Returns whether it ended.
  bool give_turn(std::list<Cluster>::iterator cluster);
  void start_more();
  void watch();

  Worker worker_;
  std::function<void(std::uint64_t)> on_ended_;
  std::list<Cluster> resident_;
  std::list<Cluster> spare_;
  std::uint64_t next_ = 0;
  Watchdog watchdog_;
  std::uint64_t idle_turns_ = 0;
  bool any_was_busy_ = false;
};

}  // namespace smsp::exec::computing
