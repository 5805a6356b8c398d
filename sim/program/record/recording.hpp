// Runs a program with a recorder in it, and saves what that wrote down as a capture.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "program/device/values.hpp"
#include "program/record/timer.hpp"
#include "support/process.hpp"

namespace smsp::record {

inline constexpr const char* kDefaultGpu = "h100";
inline constexpr std::uint64_t kDefaultCount = 10'000;

struct Recording {
  std::vector<std::string> command;
  bool output_to_error = false;  ///< the program's standard output goes to standard error
  std::filesystem::path folder;  ///< where the capture goes
  bool replace = false;          ///< an earlier capture in that folder

  std::vector<std::string> kernels;
  std::optional<std::uint64_t> skip;
  std::optional<std::uint64_t> count;
  bool profiler_range = false;
  std::optional<std::uint64_t> content_bytes;  ///< without it, only what can decide a time is kept
  bool no_library_code = false;
  bool import_source = false;

  bool keeps_repeats = true;  ///< or else only the first few launches of each kernel and shape

  bool no_gpu = false;
  std::optional<std::string> arch;
  std::vector<std::string> settings;  ///< KEY=VALUE
  bool no_values = false;
  bool all_values = false;
};

struct Recorded {
  Ending ending;
  bool used_events = false;               ///< with no GPU, to time its launches
  std::uint64_t launched = 0;             ///< by the program
  std::uint64_t matched = 0;              ///< the launches that --kernel and --profiler-range choose
  std::size_t launches = 0;               ///< in the capture, which is not written if there are none
  std::size_t library_calls = 0;          ///< among the capture's launches
  std::vector<std::uint64_t> launch_ids;  ///< of the others
  std::uint64_t repeats = 0;              ///< launches that were left out as such
  std::uint64_t past_count = 0;           ///< launches that came after --count was reached
  std::uint64_t lost = 0;                 ///< launches that the disk had no room for
  bool kept_earlier = false;              ///< nothing was recorded, so the capture that the folder held is still there
  bool pruned = false;                    ///< all its content can decide a time
  std::size_t measured = 0;
  std::size_t kernels = 0;
  std::uint64_t content_bytes = 0;
  device::LaunchCounts values;  ///< with no GPU
  std::vector<std::string> notes;
};

/// Takes a sentence for the user while the program runs.
using Tell = std::function<void(const std::string& sentence)>;

/// Throws InputError. A folder that cannot take the capture is refused before the program starts.
Recorded record(const Recording& recording, const Tell& tell, const MakeTimer& make_timer);

}  // namespace smsp::record
