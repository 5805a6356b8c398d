#include "support/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "support/log.hpp"

namespace smsp {

ProgressLine::ProgressLine(std::string items, std::string activity)
    : items_(std::move(items)), activity_(std::move(activity)) {
  // The lines of --verbose would run into this one, and they show progress themselves.
  if (isatty(STDERR_FILENO) != 0 && !is_logging())
    thread_ = std::jthread([this](const std::stop_token& stop) { show_until(stop); });
}

void ProgressLine::show_until(const std::stop_token& stop) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any timer;
  int seconds = 0;
  while (!timer.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); })) {
    const std::string count = total_ > 0 ? fmt::format(", {} of {} {}", done_.load(), total_.load(), items_) : "";
    fmt::print(stderr, "\r\033[K{}: {} s{}", activity_, ++seconds, count);
  }
  if (seconds > 0) fmt::print(stderr, "\r\033[K");
}

}  // namespace smsp
