// Puts together where a grid's clusters meet: how much of their atomics and retries falls on one place, and who waits
// for whom. It goes by addresses alone, since the values that blocks pass to each other are not followed.
#pragma once

#include <span>

#include "timing/chip/record.hpp"

namespace smsp::grid {

struct Contention {
  double on_busiest_slice = 0;  ///< the share of the cycles of atomics, among clusters that run together
  double on_busiest_word = 0;   ///< the share of the successes of compare-and-swap, among the same clusters
  std::uint32_t busiest_atomic = 0;
  double locked_cycles = 0;  ///< for which one success keeps the others out
  int fences_under_lock = 0;
};

/// `neighbours` are whole clusters in the order of the grid, and `samples` others from all over it.
Contention contention_of(std::span<ClusterRecord* const> neighbours, std::span<ClusterRecord* const> samples,
                         std::uint64_t at_once, const Chip& chip);

/// Gives all of them their marks. A poll waits for the last cluster before it that sets its word. If all clusters are
/// resident, set the word and then poll it, that is a barrier. A sample waits as the nearest of the neighbours does.
void find_waits(std::span<ClusterRecord* const> neighbours, std::span<ClusterRecord* const> samples,
                bool all_are_resident, const Arch& arch);

}  // namespace smsp::grid
