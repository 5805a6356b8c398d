// Single runs of the model. A run that stops throws exec::Deadlock or RunStopped, which says where each warp is.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "smsp/result.hpp"
#include "study/scenario/scenario.hpp"
#include "timing/chip/workload.hpp"
#include "timing/lowering/prepare.hpp"

namespace smsp {

/// The raw counts of one run, from which its Result is made.
struct Outcome {
  Counts counts;
  Counts simulated;  ///< less than `counts` if a launch's later waves were extrapolated
  double microseconds = 0;
  std::optional<GpuResult> gpu;  ///< of a launch that has the GPU to itself
  bool fit_together = true;
  std::vector<std::optional<Residency>> occupancy;          ///< for each kernel
  std::vector<std::vector<exec::Assumption>> guesses;       ///< for each kernel
  std::vector<std::optional<TooManyWarps>> too_many_warps;  ///< for each kernel

  // With `gpu`.
  Counts all_sms;
  grid::Bound bound = grid::Bound::sms;
  std::shared_ptr<const grid::Workload> workload;

  int simulated_sms = 1;  ///< cycle by cycle
};

/// A launch by itself runs on the whole GPU, and anything else on one SM.
Outcome run_together(const Arch& arch, std::span<const Subject> subjects, const RunOptions& options);

/// Runs each kernel alone on one SM, with the same blocks that it would have there beside the others.
std::vector<Counts> run_each_alone(const Arch& arch, std::span<const Subject> subjects, const RunOptions& options);

struct SharedLaunch {
  double microseconds_alone = 0;
  double end = 0;  ///< beside the others
};

/// Starts launches together on the whole GPU, each in a stream of its own.
std::vector<SharedLaunch> run_in_streams(const Arch& arch, std::span<const Subject> subjects,
                                         const RunOptions& options);

/// Each kernel's time alone over its time beside the others.
std::vector<double> relative_speeds(std::span<const Counts> alone, const Counts& together);

}  // namespace smsp
