// Holds the model against stored measurements of a real GPU. docs/accuracy.md defines the errors.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "study/validate/measurements.hpp"

namespace smsp {

struct CaseScore {
  std::string id;
  std::string group;
  bool held_out = false;
  bool pair = false;
  bool has_tuned_kernel = false;     ///< some case that is not held out launches one of its kernels
  double error = 0;                  ///< in cycles; for a pair, the larger miss in relative speed
  double stall_mix = 0;              ///< the share of warp-cycles under another reason than the hardware's
  std::optional<double> time_error;  ///< in the whole launch's duration, where that was measured
  bool count_off = false;
  double model = 0;  ///< IPC; for a pair, the relative speed that it missed more
  double measured = 0;
  std::string failure;               ///< why it did not run; its errors are then 1
  std::vector<std::string> kernels;  ///< their files
  std::optional<double> limit;       ///< of its error

  [[nodiscard]] bool past_limit() const { return limit && error > *limit; }
  /// The limit that it would pass only by getting much worse. It is coarse, so that it tells little of a held-out case.
  [[nodiscard]] double fitting_limit() const;
};

struct GroupScore {
  std::string name;
  int cases = 0;
  int held_out_cases = 0;
  int kernels = 0;  ///< different ones, or pairs: most are launched in several shapes
  int tuning_kernels = 0;
  int held_out_kernels = 0;
  int new_kernels = 0;        ///< the held-out kernels that no tuning case launches
  int new_shape_kernels = 0;  ///< the others, of which only a launch is held out
  int cases_past_limit = 0;
  int failures = 0;
  int counts_off = 0;
  double error = 0;  ///< the mean of all cases
  double median_error = 0;
  double worst_error = 0;
  std::optional<double> tuning_error;
  std::optional<double> held_out_error;
  std::optional<double> new_kernel_error;
  std::optional<double> new_shape_error;
  std::optional<double> stall_mix;  ///< absent for pairs
  std::optional<double> time_error;
  std::optional<Threshold> threshold;

  [[nodiscard]] bool passed() const;
};

struct Validation {
  std::string origin;
  std::vector<CaseScore> cases;  ///< worst first
  std::vector<GroupScore> groups;

  [[nodiscard]] bool passed() const;
};

/// `folder` holds measurements.json, or a folder h100 that does. Throws InputError.
Validation validate(const std::string& folder);

}  // namespace smsp
