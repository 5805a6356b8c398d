// Chooses the blocks that the cycle model times: for each class that matters, those of the SM that has the most of it.
#pragma once

#include "timing/chip/schedule.hpp"

namespace smsp::grid {

/// Blocks that one SM runs, in order.
struct PaceSample {
  std::vector<DealtCluster> clusters;
  int at_once = 1;  ///< fewer than fit, where most of them only wait
};

struct PaceSamples {
  std::vector<PaceSample> samples;
  std::vector<std::uint32_t> of_class;  ///< the sample that gives its pace
};

PaceSamples sample_classes(const Schedule& schedule, std::uint32_t classes, const Arch& arch);

/// All the blocks of one SM. Of a bundle it lists as many singly as it can afford, or with `in_full` all.
PaceSample sample_of(std::span<const DealtCluster> clusters, const Schedule& schedule, bool in_full);

}  // namespace smsp::grid
