// One query over a range of warps, launches, kernels and architecture values.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "smsp/result.hpp"
#include "study/commands/sweep_axes.hpp"
#include "study/options/query.hpp"
#include "study/scenario/scenario.hpp"

namespace smsp {

struct SweepPoint {
  std::vector<std::string> values;  ///< one for each of the sweep's keys
  Result result;
};

/// Neighbouring points that differ in one key only.
struct Curve {
  std::string name;  ///< the other keys that vary, with their values here
  std::size_t first = 0;
  std::size_t size = 0;
  std::optional<std::size_t> flat_from;  ///< the point past which IPC hardly changes
  std::string verdict;
};

struct Sweep {
  std::vector<std::string> keys;  ///< those of the settings, those of the launch, then kWarpsKey
  std::size_t settings = 0;       ///< how many of them are settings
  std::size_t curve_key = 0;      ///< the one that varies along a curve
  std::vector<SweepPoint> points;
  std::vector<Curve> curves;
  std::vector<std::string> assumptions;
  std::vector<std::size_t> ranking;  ///< the points, the fastest first
  /// The points differ in their code or their launch, so their times are compared and not their IPC.
  bool by_time = false;
  std::vector<std::string> refusals;  ///< of launches that cannot run, which are no points
};

/// A launch's microseconds, a loop's cycles per iteration, or else the run's cycles.
double time_of_point(const SweepPoint& point);

/// "block=256, grid=132": those of its keys that vary.
std::string describe_point(const Sweep& sweep, const SweepPoint& point);

/// Runs the points on all cores. Throws InputError.
Sweep sweep(const SweepQuery& query, const Progress& progress = {});

}  // namespace smsp
