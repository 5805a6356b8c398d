// All launches of a capture.
#pragma once

#include <variant>

#include "smsp/result.hpp"
#include "study/scenario/scenario.hpp"

namespace smsp {

struct CaptureResult {
  struct Row {
    std::string kernel;  ///< demangled
    std::variant<Result, InputError> outcome;
    std::size_t device = 0;
  };
  struct Device {
    std::string arch;
    double microseconds = 0;  ///< the sum of its launches that ran and of its library calls
  };

  std::string file;
  std::string arch;  ///< of the busiest device
  std::vector<std::string> settings;
  std::vector<Row> launches;
  std::vector<LibraryCall> library_calls;  ///< with demangled names
  std::vector<Device> devices;
  std::size_t busiest = 0;  ///< of the devices, which work side by side
  double microseconds = 0;  ///< of that device
  std::uint64_t launches_cut = 0;
  std::vector<std::string> warnings;

  /// The part of `microseconds` that was measured, and not predicted.
  [[nodiscard]] double library_microseconds() const;
  [[nodiscard]] std::size_t failures() const;
};

/// Whether the query is for a capture's table, and not for one of its launches.
bool asks_for_whole_capture(const Query& query);

/// A launch that fails does not stop the others. Throws InputError for a fault of the whole capture.
CaptureResult simulate_capture(const Query& query, const Progress& progress = {});

}  // namespace smsp
