// Runs clusters on all cores, a round at a time. A round counts only if it has done exactly what in_order.hpp would
// have; memory/access_log.hpp says how that is known.
#pragma once

#include <atomic>
#include <memory>

#include "exec/compute/cluster.hpp"

namespace smsp::exec::computing {

class SideBySide {
 public:
  struct Round {
    std::uint64_t end = 0;  ///< the first cluster that it did not start
    bool counts = false;    ///< if not, it has left memory as it was
    bool pays = true;       ///< its log cost less than the other cores gain
  };

  SideBySide(const LoadedLaunch& launch, std::size_t threads);

  Round run(std::uint64_t first);

  /// Their counts include the rounds that were undone, but for their instructions.
  [[nodiscard]] std::vector<const Worker*> workers() const;

 private:
  /// Kept apart, so that no two threads write to one cache line.
  struct alignas(64) Thread {
    Thread(const LoadedLaunch& launch, SharedLogState& shared, std::uint16_t number);

    AccessLog log;
    Worker worker;
    std::optional<Cluster> cluster;
  };

  void work(Thread& thread);
  void run_cluster(Thread& thread, std::uint64_t number);

  std::uint64_t clusters_;
  SharedLogState shared_;
  std::vector<std::unique_ptr<Thread>> threads_;
  std::uint64_t batch_ = 1;    ///< the clusters that a thread takes at once
  std::uint64_t batches_ = 1;  ///< the most that each thread takes in a round, on average
  std::uint64_t end_ = 0;
  alignas(64) std::atomic<std::uint64_t> next_ = 0;
  alignas(64) std::atomic<bool> is_closing_ = false;
  std::atomic<bool> is_abandoned_ = false;
};

}  // namespace smsp::exec::computing
