// One request over a range of warps and architecture values.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "smsp/request.hpp"
#include "smsp/result.hpp"
#include "study/scenario.hpp"

namespace smsp {

struct SweepRequest {
  Request base;            ///< each setting holds a list: "pipes.alu.lanes=16,32"
  std::vector<int> warps;  ///< none: as `base` says
  std::size_t file = 0;    ///< whose warps those are
};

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
  static constexpr std::string_view kWarpsKey = "warps";

  std::vector<std::string> keys;  ///< those of the settings, then kWarpsKey
  std::size_t curve_key = 0;      ///< the one that varies along a curve
  std::vector<SweepPoint> points;
  std::vector<Curve> curves;
  std::vector<std::string> assumptions;
};

/// Runs the points on all cores. Throws InputError.
Sweep sweep(const SweepRequest& request, const Progress& progress = {});

}  // namespace smsp
