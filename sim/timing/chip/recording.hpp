// Makes the records of many clusters of one launch.
#pragma once

#include <functional>

#include "timing/chip/record.hpp"

namespace smsp::grid {

class Recording {
 public:
  /// What the clusters have to assume goes into `assumptions`. All three must outlive this.
  Recording(const exec::Plan& plan, const Arch& arch, exec::Assumptions& assumptions)
      : plan_(plan), arch_(arch), assumptions_(assumptions) {}

  using IndexOf = std::function<std::uint64_t(std::uint64_t n)>;

  /// On all cores. `index_of` gives the n-th cluster to execute.
  std::vector<ClusterRecord> execute(std::uint64_t count, const IndexOf& index_of, Recorder::Purpose purpose,
                                     std::uint64_t most_steps = kMostStepsOfCluster);

  /// For a kernel that draws tickets. The clusters that are resident together take turns, the one with the earliest
  /// serial time first, so that tickets go out in about the order in which the GPU would hand them out. It admits no
  /// more clusters after the first wave once it has spent that effort.
  std::vector<ClusterRecord> execute_in_turns(std::uint64_t at_once, double most_effort);

  /// Goes on from there with `count` clusters from all over [first, end). Each draws for those that it stands for.
  std::vector<ClusterRecord> sample_in_turns(std::uint64_t count, std::uint64_t first, std::uint64_t end);

 private:
  const exec::Plan& plan_;
  const Arch& arch_;
  exec::Assumptions& assumptions_;
  exec::TicketCounters counters_;
};

}  // namespace smsp::grid
