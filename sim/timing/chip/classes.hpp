// Sorts a grid's clusters into classes. Those of a class have the same mix of work and are of about the same length, so
// one run of the cycle model gives the pace of all.
#pragma once

#include "timing/chip/survey.hpp"

namespace smsp::grid {

/// Sets each run's `block_class`, and returns how many there are. They are numbered from the longest to the shortest.
std::uint32_t sort_into_classes(Survey& survey, int cluster_size, const Arch& arch);

/// The same clusters in fewer runs: neighbours of a class that cost nearly the same become one.
std::vector<ClusterRun> joined_runs(const Survey& survey, int cluster_size, const Arch& arch);

}  // namespace smsp::grid
