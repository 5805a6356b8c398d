// Deals a grid's clusters to the SMs as the GPU does: every SM gets one block before any gets a second, and each later
// block goes to the first slot that comes free. Times here are rough, and only their ratios are used.
#pragma once

#include "timing/chip/survey.hpp"

namespace smsp::grid {

struct DealtCluster {
  std::uint64_t index = 0;
  const ClusterRecord* work = nullptr;
  double weight = 1;  ///< the clusters that it stands for, in a grid too large to deal one by one
  double start = 0;
  double duration = 0;  ///< of one of them

  [[nodiscard]] double end() const { return start + weight * duration; }
};

/// The SMs that run one cluster at a time: a single SM, in a launch with no clusters.
struct SmGroup {
  int gpc = 0;
  std::vector<DealtCluster> clusters;  ///< in the order of their starts
  double load = 0;                     ///< how long they keep it active
};

struct Schedule {
  std::vector<SmGroup> groups;  ///< those that get a cluster
  int blocks_at_once = 1;       ///< on one SM
  int cluster_size = 1;

  [[nodiscard]] int busy_sms() const { return static_cast<int>(groups.size()) * cluster_size; }
  /// For each of the group's clusters: the memory traffic of all SMs while it runs, over that of one of its own.
  [[nodiscard]] std::vector<float> competitors(const SmGroup& group) const;
};

/// Refers to the survey.
Schedule deal_grid(const Survey& survey, const PreparedLaunch& launch, const Arch& arch, bool every_cluster);

}  // namespace smsp::grid
