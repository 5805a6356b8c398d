// The C library's own functions, which this library hides from the program.
#pragma once

#include <dlfcn.h>

#include <atomic>
#include <chrono>
#include <ctime>

/// It takes no lock, as an allocator may read the clock while it starts.
#define SMSP_REAL(function)                                                    \
  ([] {                                                                        \
    static std::atomic<void*> found = nullptr;                                 \
    if (found == nullptr) found = dlsym(RTLD_NEXT, #function);                 \
    return reinterpret_cast<decltype(&(function))>(static_cast<void*>(found)); \
  }())

namespace smsp::record {

inline std::chrono::nanoseconds duration_of(const timespec& time) {
  // A wait without end may name the last second that there is.
  constexpr time_t kLatest = time_t{1} << 32;
  return std::chrono::seconds(time.tv_sec < kLatest ? time.tv_sec : kLatest) + std::chrono::nanoseconds(time.tv_nsec);
}

inline timespec timespec_of(std::chrono::nanoseconds time) {
  constexpr std::chrono::seconds kSecond(1);
  return {time / kSecond, (time % kSecond).count()};
}

inline std::chrono::nanoseconds real_time(clockid_t clock) {
  timespec time{};
  SMSP_REAL(clock_gettime)(clock, &time);
  return duration_of(time);
}

}  // namespace smsp::record
