// What --verbose tells: the tools that ran, what was sampled, and where the time went. The library only hands lines to
// a sink, so programs that link it need no logging library and stay silent.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace smsp {

/// Receives one line at a time, possibly from several threads at once.
using LogSink = void (*)(std::string_view line);

/// Logging is off until this is called.
void set_log_sink(LogSink sink);

[[nodiscard]] bool is_logging();

void log_line(std::string_view line);

std::string quoted_for_shell(const std::string& word);

/// Logs an external command, quoted so that it can be pasted into a shell.
void log_command(std::span<const std::string> words);

/// The parts of the work whose time is added up. None of them runs inside another.
enum class Activity : std::uint8_t { reading, executing_grid, l2, simulating_sms, what_ifs, timelines };

/// Measures the wall-clock time since it was made.
class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Adds the time for which it lives to an activity's total.
class ActivityTimer {
 public:
  explicit ActivityTimer(Activity activity) : activity_(activity) {}
  ~ActivityTimer();
  ActivityTimer(const ActivityTimer&) = delete;
  ActivityTimer& operator=(const ActivityTimer&) = delete;

 private:
  Activity activity_;
  Stopwatch stopwatch_;
};

/// Logs the total of each activity that has run. Launches or sweep points that ran in parallel each count in full.
void log_activity_times();

}  // namespace smsp
