// The duration of a launch: the cycle model gives each class of blocks its pace, and the chip's simulation runs them
// all. A what-if is the same, on another architecture or with a variation.
#pragma once

#include "timing/chip/sm_run.hpp"
#include "timing/chip/workload.hpp"

namespace smsp::grid {

/// How the launch is changed, and how it is measured.
struct Variation {
  std::function<void(Job&)> change;   ///< to the blocks that the cycle model times
  double instruction_share = 1;       ///< of those blocks' instructions, what `change` leaves
  double pieces = 1;                  ///< each block is dealt as that many, which share its work
  std::optional<int> blocks_at_once;  ///< instead of the occupancy; `change` has to make them fit
  bool traced = true;                 ///< the duration is a profiler's, which delays the start of every block
  bool only_duration = false;         ///< the counts may then be those under the profiler too, which saves a run
};

struct Prediction {
  double microseconds = 0;
  double elapsed_cycles = 0;  ///< that duration, at the predicted clock
  double clock_mhz = 0;
  Bound bound = Bound::sms;
  std::shared_ptr<const Workload> workload;  ///< for a run among other operations

  // Counts are those of a launch that no profiler traces.
  SmRun last_sm;             ///< the one that is active the longest; its `simulated` are those of its main class
  Counts all_sms;            ///< only its tallies mean anything
  double active_cycles = 0;  ///< the mean over all SMs, the idle ones included
  std::vector<exec::Assumption> guesses;
  int simulated_sms = 0;
};

/// The observer of `options` watches the sample of the class that the last SM spends the most time on. `arch` may be a
/// what-if of the one that the grid was made for. Throws RunStopped or InputError.
Prediction predict(const Grid& grid, const Conditions& conditions, const Arch& arch, const RunOptions& options,
                   const Variation& variation = {});

/// Those of the survey and of a run, in order and each once.
std::vector<exec::Assumption> all_guesses(const Grid& grid, std::span<const exec::Assumption> of_run);

}  // namespace smsp::grid
