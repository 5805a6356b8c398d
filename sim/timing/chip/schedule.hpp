// Where and about when each cluster runs: a first run of the chip's simulation, with rough costs. It puts the accesses
// in order for L2, and shows which blocks the cycle model should time. Its times are in cycles.
#pragma once

#include "timing/chip/survey.hpp"

namespace smsp::grid {

/// One cluster, or a bundle of them that follow each other in one place.
struct DealtCluster {
  std::uint64_t index = 0;
  const ClusterRun* run = nullptr;
  std::uint64_t weight = 1;  ///< the clusters of the bundle
  std::uint64_t stride = 1;  ///< between their indices
  double start = 0;
  double duration = 0;    ///< of one of them
  double waited = 0;      ///< of that, for other blocks or for a lock
  float competitors = 1;  ///< the memory traffic of all SMs while it runs, over that of its own

  [[nodiscard]] double end() const { return start + static_cast<double>(weight) * duration; }
};

/// The SMs that run one cluster at a time: a single SM, in a launch with no clusters.
struct SmGroup {
  int gpc = 0;
  std::vector<DealtCluster> clusters;  ///< in the order of their starts
};

struct Schedule {
  std::vector<SmGroup> groups;  ///< those that get a cluster
  int blocks_at_once = 1;       ///< on one SM
  int cluster_size = 1;
  double end = 0;

  [[nodiscard]] int busy_sms() const { return static_cast<int>(groups.size()) * cluster_size; }
};

/// Refers to the survey's runs, which are of that many classes.
Schedule deal_grid(const Survey& survey, std::uint32_t classes, const PreparedLaunch& launch, const Arch& arch);

}  // namespace smsp::grid
