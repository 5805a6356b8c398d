// All launches of a capture.
#pragma once

#include <variant>

#include "smsp/result.hpp"
#include "study/scenario/scenario.hpp"
#include "timing/chip/simulation.hpp"

namespace smsp {

/// A finding of one kernel over all its launches, or one about the program's calls.
struct ProgramFinding {
  Finding finding;  ///< its speed-up is that of the span
  double saved_microseconds = 0;
  std::optional<std::size_t> kernel;  ///< its index among the capture's
  std::size_t launch = 0;             ///< of that kernel, in which it saves the most
};

struct CaptureResult {
  struct Row {
    std::string kernel;  ///< demangled
    std::variant<Result, InputError> outcome;
    std::size_t device = 0;
    double start_microseconds = 0;
  };
  /// The launches of one name that ran.
  struct Kernel {
    std::string name;
    std::vector<std::size_t> launches;
    double microseconds = 0;
    std::size_t longest = 0;  ///< of its launches, which stands for it in reports
  };
  struct Device {
    std::string arch;
    double microseconds = 0;  ///< the sum of its launches that ran and of its library calls

    // These three run parallel, in the order of the program.
    std::vector<Entry> entries;
    std::vector<grid::Operation> operations;
    std::vector<grid::Interval> intervals;
  };

  std::string file;
  std::string arch;  ///< of the busiest device
  std::vector<std::string> settings;
  std::vector<Row> launches;
  std::vector<LibraryCall> library_calls;  ///< with demangled names
  std::vector<Kernel> kernels;             ///< the longest first
  std::vector<MemoryTransfer> transfers;
  std::vector<Device> devices;
  std::size_t busiest = 0;       ///< of the devices, which work side by side
  double microseconds = 0;       ///< of that device
  double span_microseconds = 0;  ///< from the first start to the last end, with the host ahead until it waits
  std::uint64_t launches_cut = 0;
  std::vector<std::string> warnings;
  std::vector<ProgramFinding> findings;  ///< the largest saving first

  /// The part of `microseconds` that was measured or estimated, and not simulated.
  [[nodiscard]] double library_microseconds() const;
  [[nodiscard]] double microseconds_of_all_devices() const;
  [[nodiscard]] std::size_t failures() const;
  /// Of a launch that ran.
  [[nodiscard]] const Result& result_of(std::size_t launch) const { return std::get<Result>(launches[launch].outcome); }
};

/// Whether the query is for a capture's table, and not for one of its launches.
bool asks_for_whole_capture(const Query& query);

/// A launch that fails does not stop the others. Throws InputError for a fault of the whole capture. If the query asks
/// for listings, only the longest launches of the costliest kernels get one.
CaptureResult simulate_capture(const Query& query, const Progress& progress = {});

}  // namespace smsp
