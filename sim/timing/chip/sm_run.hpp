// Times one sample of blocks on an SM, cycle by cycle. Of a long list it simulates a few waves, and of very long blocks
// a part of every loop, and extends their pace.
#pragma once

#include "timing/chip/grid.hpp"
#include "timing/lowering/prepare.hpp"

namespace smsp::grid {

/// How an SM runs, beside which blocks it gets.
struct SmSetting {
  const Arch& arch;
  const std::vector<Op>& ops;
  const Conditions& conditions;
  RunOptions options;
  double clock_share = 1;            ///< of the full clock
  bool traced = false;               ///< by a profiler
  std::function<void(Job&)> change;  ///< if set, it makes the job into a what-if
  double instruction_share = 1;      ///< of the job's instructions, what that leaves
};

struct SmRun {
  Counts counts;             ///< for all of the sample's blocks
  std::uint64_t blocks = 0;  ///< in the sample
  Counts simulated;          ///< for what was simulated, which is what an observer saw
  std::vector<exec::Assumption> guesses;
};

/// All the blocks of the SM that has the most work, for a run beside other kernels.
PreparedKernel job_of_busiest_sm(const Grid& grid, const SmSetting& setting);

/// Throws RunStopped or InputError.
SmRun run_sample(const Grid& grid, const PaceSample& sample, const SmSetting& setting);

/// The counts of that many times the instructions in that many times the cycles.
Counts extended(const Counts& counts, double by_instructions, double by_cycles);

}  // namespace smsp::grid
