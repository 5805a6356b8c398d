// Reads a folder of measurements, as validation/measure.py writes it. Everything here throws InputError.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "smsp/request.hpp"

namespace smsp {

/// One launch with its counters, or two side by side with their relative speeds.
struct MeasuredCase {
  std::string id;
  std::string group;
  bool held_out = false;
  Request request;
  double cycles = 0;
  double instructions = 0;
  std::optional<double> microseconds;  ///< the duration that a profiler shows
  std::map<std::string, double> stalls;
  std::vector<double> relative_speeds;
};

/// The most that a group may be off, as means over its cases.
struct Threshold {
  double error = 0;
  double stall_mix = 0;
  int counts_off = 0;
  std::optional<double> time_error;
};

struct Measurements {
  std::string origin;  ///< card, driver and toolkit
  std::vector<MeasuredCase> cases;
  std::map<std::string, Threshold> thresholds;  ///< by group
  std::map<std::string, double> case_limits;    ///< the most that each case may be off, by its id
};

Measurements read_measurements(const std::filesystem::path& folder);

}  // namespace smsp
