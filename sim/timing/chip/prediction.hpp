// From a few SMs, simulated cycle by cycle, to the duration of the whole launch.
#pragma once

#include "timing/chip/sm_run.hpp"

namespace smsp::grid {

struct Prediction {
  SmRun last_sm;              ///< one that ends last
  double active_cycles = 0;   ///< the mean over all SMs, the idle ones included
  double elapsed_cycles = 0;  ///< with the launch's own cost
  double clock_mhz = 0;
  double microseconds = 0;
  std::vector<exec::Assumption> guesses;
  int simulated_sms = 0;
};

/// The observer of `options` watches the SM that ends last. `arch` may be a what-if of the one that the grid was made
/// for. Throws RunStopped or InputError.
Prediction predict(const Grid& grid, const Conditions& conditions, const Arch& arch, const RunOptions& options);

/// The SM that the schedule expects to end last.
const SmGroup& busiest_group(const Grid& grid);

/// Those of the survey and of a run, in order and each once.
std::vector<exec::Assumption> all_guesses(const Grid& grid, std::span<const exec::Assumption> of_run);

}  // namespace smsp::grid
