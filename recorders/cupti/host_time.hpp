// The time that the program itself has taken on the host. It leaves out the recorder's work and the waits for the GPU,
// both of which a recording stretches. Any thread may call any function.
#pragma once

#include <chrono>
#include <mutex>

namespace smsp::record {

class HostTime {
 public:
  /// Pauses may overlap. The time stands still until the last has ended.
  void pause() {
    const std::scoped_lock lock(mutex_);
    if (pauses_++ == 0) passed_ += Clock::now() - resumed_;
  }
  void resume() {
    const std::scoped_lock lock(mutex_);
    if (pauses_ > 0 && --pauses_ == 0) resumed_ = Clock::now();
  }

  /// Up to the start of the pause that the caller is in.
  [[nodiscard]] std::chrono::nanoseconds passed() const {
    const std::scoped_lock lock(mutex_);
    return passed_;
  }

 private:
  using Clock = std::chrono::steady_clock;

  mutable std::mutex mutex_;
  int pauses_ = 0;
  Clock::time_point resumed_ = Clock::now();
  std::chrono::nanoseconds passed_{};
};

}  // namespace smsp::record
