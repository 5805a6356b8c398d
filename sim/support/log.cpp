#include "support/log.hpp"

#include <fmt/core.h>

#include <array>
#include <atomic>

namespace smsp {
namespace {

/// In the order of Activity.
constexpr auto kActivityNames =
    std::to_array<std::string_view>({"reading the input", "executing the grid", "simulating L2", "simulating SMs",
                                     "running what-ifs", "recording timelines"});

std::atomic<LogSink> log_sink = nullptr;
std::array<std::atomic<double>, kActivityNames.size()> activity_seconds{};

}  // namespace

void set_log_sink(LogSink sink) { log_sink = sink; }

bool is_logging() { return log_sink != nullptr; }

void log_line(std::string_view line) {
  if (const LogSink sink = log_sink) sink(line);
}

std::string quoted_for_shell(const std::string& word) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=@_";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string::npos) return word;
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return text + "'";
}

void log_command(std::span<const std::string> words) {
  std::string line = "running";
  for (const std::string& word : words) line += ' ' + quoted_for_shell(word);
  log_line(line);
}

ActivityTimer::~ActivityTimer() { activity_seconds[static_cast<std::size_t>(activity_)] += stopwatch_.seconds(); }

void log_activity_times() {
  for (std::size_t index = 0; index < kActivityNames.size(); ++index) {
    const double seconds = activity_seconds[index];
    if (seconds > 0) log_line(fmt::format("{:.3f} s {}", seconds, kActivityNames[index]));
  }
}

}  // namespace smsp
