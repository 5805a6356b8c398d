// What a run counts, and the arithmetic on it.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "timing/sm/base/stall.hpp"

namespace smsp {

struct PipeCounts {
  std::uint64_t instructions = 0;
  std::uint64_t busy_cycles = 0;  ///< summed over the pipe's instances

  bool operator==(const PipeCounts&) const = default;
};

struct JobCounts {
  Cycle cycles = 0;  ///< until its last warp ended
  std::uint64_t instructions = 0;
  double clock_share = 1;  ///< the share of its full clock to which the GPU slows until then

  bool operator==(const JobCounts&) const = default;
};

/// All but the elapsed cycles and the clock shares are tallies: they add up over time, sub-partitions and SMs.
struct Counts {
  Cycle cycles = 0;
  std::uint64_t instructions = 0;
  std::uint64_t issued = 0;        ///< with second issues
  std::uint64_t issue_cycles = 0;  ///< cycles with an issue, summed over the sub-partitions
  std::uint64_t warp_cycles = 0;   ///< counted apart from `stalls`, which add up to it
  std::uint64_t shared_wavefronts = 0;
  std::uint64_t conflict_wavefronts = 0;  ///< the shared wavefronts that bank conflicts cause
  StallCycles stalls{};
  std::vector<PipeCounts> pipes;  ///< as Arch::pipes
  std::vector<JobCounts> jobs;

  bool operator==(const Counts&) const = default;
};

/// Replaces each tally of `counts` by what `combine` makes of it and of the same tally of `other`. Pipes and jobs that
/// only `other` has start at zero. This is the one list of the tallies, and it does not compile if it lacks a field.
void combine_tallies(Counts& counts, const Counts& other,
                     const std::function<std::uint64_t(std::uint64_t own, std::uint64_t others)>& combine);

/// Adds the tallies of `part`, `times` over.
void add_tallies(Counts& sum, const Counts& part, std::uint64_t times = 1);

/// The tallies that have come since `earlier`.
Counts tallies_since(Counts counts, const Counts& earlier);

}  // namespace smsp
