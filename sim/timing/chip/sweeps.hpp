// Most large grids sweep through their arrays: each cluster uses what the one before it did, a little further on. The
// first clusters then show all that the later ones ask of L2.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "timing/chip/record.hpp"

namespace smsp::grid {

/// For each instruction, by how many lines its accesses move from one cluster to the next. Nothing unless every array
/// is swept so evenly that any `window` clusters are like the next, or is too small to matter to L2. The samples are in
/// the order of the grid.
std::optional<std::vector<double>> find_sweeps(const std::deque<ClusterRecord>& samples, std::size_t instructions,
                                               std::uint64_t window, const Arch& arch);

/// Whether a grid of such clusters moves several times what L2 holds, and reads no large array twice.
bool streams_through_l2(const std::deque<ClusterRecord>& samples, std::uint64_t clusters, const Arch& arch);

}  // namespace smsp::grid
