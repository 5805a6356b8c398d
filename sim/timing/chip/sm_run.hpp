// Times the blocks that the schedule gives one SM. Of a long list it simulates a few waves, and extends their pace.
#pragma once

#include "timing/chip/grid.hpp"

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
};

struct SmRun {
  Counts counts;             ///< for all of the SM's blocks
  std::uint64_t blocks = 0;  ///< those
  Counts simulated;          ///< for the ones that were simulated, which is what an observer saw
  std::vector<exec::Assumption> guesses;
  const SmGroup* group = nullptr;
  double clock_share = 1;  ///< as in its setting
};

/// All of the group's blocks, for a run beside other kernels.
PreparedKernel whole_job(const Grid& grid, const SmGroup& group, const SmSetting& setting);

/// Throws RunStopped or InputError.
SmRun run_group(const Grid& grid, const SmGroup& group, const SmSetting& setting);

}  // namespace smsp::grid
