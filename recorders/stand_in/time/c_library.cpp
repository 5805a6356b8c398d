// The C library's clocks, sleeps and timed waits, on the program's clock. The kernel knows only the real one, so a
// deadline is moved there, and a wait that ends too soon goes on.
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdarg>
#include <ctime>

#include "stand_in/time/clock.hpp"
#include "stand_in/time/real.hpp"

namespace smsp::record {
namespace {

using namespace std::chrono_literals;
using program_clock::Nanoseconds;

bool runs_like_monotonic(clockid_t id) {
  constexpr std::array kIds = {
      CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_REALTIME_COARSE, CLOCK_MONOTONIC_COARSE,
      CLOCK_BOOTTIME, CLOCK_TAI};
  return std::ranges::count(kIds, id) > 0;
}

/// How far a real clock is ahead of the monotonic one. It is read once, since two readings differ a little.
Nanoseconds offset_of(clockid_t id) {
  static std::array<std::atomic<Nanoseconds>, CLOCK_TAI + 1> offsets;
  if (id == CLOCK_MONOTONIC || id == CLOCK_MONOTONIC_COARSE) return 0ns;
  const clockid_t fine = id == CLOCK_REALTIME_COARSE ? CLOCK_REALTIME : id;
  if (offsets[fine].load() == 0ns) offsets[fine] = real_time(fine) - real_time(CLOCK_MONOTONIC);
  return offsets[fine];
}

Nanoseconds time_on(clockid_t id) {
  if (!program_clock::has_started()) return real_time(id);
  return id == CLOCK_PROCESS_CPUTIME_ID ? program_clock::processor_time() : program_clock::monotonic() + offset_of(id);
}

/// For a time that the program gets to see.
Nanoseconds reading_of(clockid_t id) {
  const Nanoseconds time = time_on(id);
  program_clock::note_time_taken();
  return time;
}

/// What is not valid is left for the C library to refuse.
bool is_ours(clockid_t id, const timespec* time) {
  return program_clock::has_started() && runs_like_monotonic(id) && time != nullptr && time->tv_sec >= 0 &&
         time->tv_nsec >= 0 && Nanoseconds(time->tv_nsec) < 1s;
}

timespec on_real_clock(const timespec& deadline) {
  return timespec_of(std::max(duration_of(deadline) - program_clock::lead(), 0ns));
}

bool has_passed(clockid_t id, const timespec& deadline) { return time_on(id) >= duration_of(deadline); }

/// `wait` takes a real deadline, and returns 0 or an errno.
template <class Wait>
int wait_until(clockid_t id, const timespec* deadline, Wait wait) {
  if (!is_ours(id, deadline)) return wait(deadline);
  for (;;) {
    const timespec real = on_real_clock(*deadline);
    const int error = wait(&real);
    if (error != ETIMEDOUT || has_passed(id, *deadline)) return error;
  }
}

/// To wait again could miss a signal, so this wakes without one, as a condition variable may.
template <class Wait>
int wait_for_condition(clockid_t id, const timespec* deadline, Wait wait) {
  if (!is_ours(id, deadline)) return wait(deadline);
  const timespec real = on_real_clock(*deadline);
  const int error = wait(&real);
  return error == ETIMEDOUT && !has_passed(id, *deadline) ? 0 : error;
}

int errno_of(long result) { return result < 0 ? errno : 0; }

int through_errno(int error) {
  if (error != 0) errno = error;
  return error == 0 ? 0 : -1;
}

int sleep_until(clockid_t id, const timespec* deadline) {
  const int error = wait_until(id, deadline, [&](const timespec* real) {
    const int failure = SMSP_REAL(clock_nanosleep)(id, TIMER_ABSTIME, real, nullptr);
    return failure == 0 ? ETIMEDOUT : failure;
  });
  return error == ETIMEDOUT ? 0 : error;
}

int sleep_for(const timespec* time, timespec* left) {
  if (!is_ours(CLOCK_MONOTONIC, time)) return SMSP_REAL(clock_nanosleep)(CLOCK_MONOTONIC, 0, time, left);
  const timespec deadline = timespec_of(program_clock::monotonic() + duration_of(*time));
  const int error = sleep_until(CLOCK_MONOTONIC, &deadline);
  if (error == EINTR && left != nullptr)
    *left = timespec_of(std::max(duration_of(deadline) - program_clock::monotonic(), 0ns));
  return error;
}

}  // namespace
}  // namespace smsp::record

using namespace smsp::record;

// The parameters have other names in the C library's headers.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int clock_gettime(clockid_t id, timespec* time) noexcept {
  if (id != CLOCK_PROCESS_CPUTIME_ID && !runs_like_monotonic(id)) return SMSP_REAL(clock_gettime)(id, time);
  *time = timespec_of(reading_of(id));
  return 0;
}

int timespec_get(timespec* time, int base) noexcept {
  if (base != TIME_UTC) return SMSP_REAL(timespec_get)(time, base);
  *time = timespec_of(reading_of(CLOCK_REALTIME));
  return base;
}

int gettimeofday(timeval* time, void* zone) noexcept {
  const int result = SMSP_REAL(gettimeofday)(time, zone);
  const Nanoseconds now = reading_of(CLOCK_REALTIME);
  *time = {now / 1s, now % 1s / 1us};
  return result;
}

time_t time(time_t* copy) noexcept {
  const time_t seconds = time_on(CLOCK_REALTIME) / 1s;
  if (copy != nullptr) *copy = seconds;
  return seconds;
}

clock_t clock() noexcept { return reading_of(CLOCK_PROCESS_CPUTIME_ID) / (Nanoseconds(1s) / CLOCKS_PER_SEC); }

int clock_nanosleep(clockid_t id, int flags, const timespec* time, timespec* left) {
  if (!is_ours(id, time)) return SMSP_REAL(clock_nanosleep)(id, flags, time, left);
  return (flags & TIMER_ABSTIME) != 0 ? sleep_until(id, time) : sleep_for(time, left);
}

int nanosleep(const timespec* time, timespec* left) { return through_errno(sleep_for(time, left)); }

int usleep(useconds_t microseconds) {
  const timespec time = timespec_of(std::chrono::microseconds(microseconds));
  return nanosleep(&time, nullptr);
}

unsigned sleep(unsigned seconds) {
  timespec time{seconds, 0};
  return nanosleep(&time, &time) == 0 ? 0 : static_cast<unsigned>(time.tv_sec);
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t id, const timespec* deadline) {
  return wait_for_condition(id, deadline, [&](const timespec* real) {
    return SMSP_REAL(pthread_cond_clockwait)(condition, mutex, id, real);
  });
}

/// The condition knows its clock, and does not tell. The two are decades apart, so the deadline does.
int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* deadline) {
  const clockid_t id = duration_of(*deadline) > real_time(CLOCK_REALTIME) / 2 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  return wait_for_condition(
      id, deadline, [&](const timespec* real) { return SMSP_REAL(pthread_cond_timedwait)(condition, mutex, real); });
}

int sem_clockwait(sem_t* semaphore, clockid_t id, const timespec* deadline) {
  return through_errno(wait_until(
      id, deadline, [&](const timespec* real) { return errno_of(SMSP_REAL(sem_clockwait)(semaphore, id, real)); }));
}

int sem_timedwait(sem_t* semaphore, const timespec* deadline) {
  return sem_clockwait(semaphore, CLOCK_REALTIME, deadline);
}

int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t id, const timespec* deadline) noexcept {
  return wait_until(id, deadline,
                    [&](const timespec* real) { return SMSP_REAL(pthread_mutex_clocklock)(mutex, id, real); });
}

int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* deadline) noexcept {
  return pthread_mutex_clocklock(mutex, CLOCK_REALTIME, deadline);
}

int pthread_rwlock_clockrdlock(pthread_rwlock_t* lock, clockid_t id, const timespec* deadline) noexcept {
  return wait_until(id, deadline,
                    [&](const timespec* real) { return SMSP_REAL(pthread_rwlock_clockrdlock)(lock, id, real); });
}

int pthread_rwlock_timedrdlock(pthread_rwlock_t* lock, const timespec* deadline) noexcept {
  return pthread_rwlock_clockrdlock(lock, CLOCK_REALTIME, deadline);
}

int pthread_rwlock_clockwrlock(pthread_rwlock_t* lock, clockid_t id, const timespec* deadline) noexcept {
  return wait_until(id, deadline,
                    [&](const timespec* real) { return SMSP_REAL(pthread_rwlock_clockwrlock)(lock, id, real); });
}

int pthread_rwlock_timedwrlock(pthread_rwlock_t* lock, const timespec* deadline) noexcept {
  return pthread_rwlock_clockwrlock(lock, CLOCK_REALTIME, deadline);
}

int pthread_clockjoin_np(pthread_t thread, void** result, clockid_t id, const timespec* deadline) {
  return wait_until(id, deadline,
                    [&](const timespec* real) { return SMSP_REAL(pthread_clockjoin_np)(thread, result, id, real); });
}

int pthread_timedjoin_np(pthread_t thread, void** result, const timespec* deadline) {
  return pthread_clockjoin_np(thread, result, CLOCK_REALTIME, deadline);
}

/// The futures and atomics of C++, and Rust's locks, wait for a futex by this way.
long syscall(long number, ...) noexcept {
  std::array<long, 6> words{};
  va_list list;
  va_start(list, number);
  for (long& word : words) word = va_arg(list, long);
  va_end(list);
  const auto call = [&](auto fourth) {
    return SMSP_REAL(syscall)(number, words[0], words[1], words[2], fourth, words[4], words[5]);
  };
  const auto operation = static_cast<int>(words[1]);
  if (number != SYS_futex || (operation & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET) return call(words[3]);
  const clockid_t id = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  const auto* deadline = reinterpret_cast<const timespec*>(words[3]);  // NOLINT(performance-no-int-to-ptr)
  return through_errno(wait_until(id, deadline, [&](const timespec* real) { return errno_of(call(real)); }));
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
