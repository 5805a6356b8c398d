// Finds where a grid changes the way in which it uses memory, so that each part gets hit rates of its own.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "timing/chip/record.hpp"

namespace smsp::grid {

/// The first cluster of each stretch. `samples` are in the order of the grid, and `execute` makes another.
std::vector<std::uint64_t> starts_of_stretches(const std::deque<ClusterRecord>& samples,
                                               const std::function<ClusterRecord(std::uint64_t)>& execute);

}  // namespace smsp::grid
