#include "stand_in/time/clock.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <utility>

#include "stand_in/time/real.hpp"

namespace smsp::record::program_clock {
namespace {

using namespace std::chrono_literals;
using Microseconds = std::chrono::duration<double, std::micro>;

// The few instructions between two calls are part of the calls' measured costs. Here they run with cold caches, and
// take another time on every run. So short stretches beside a call are free, up to an allowance. Each call adds to it,
// and the more the longer smsp has kept the processor.
constexpr Nanoseconds kAllowanceForCall = 1us;
constexpr int kPauseOverAllowance = 4;
constexpr Nanoseconds kMostAllowance = 60us;

/// A thread's real times at one moment.
struct Sample {
  Nanoseconds wall{};
  Nanoseconds processor{};
  long sleeps = 0;
  pthread_t thread{};

  static Sample take() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return {real_time(CLOCK_MONOTONIC), real_time(CLOCK_THREAD_CPUTIME_ID), usage.ru_nvcsw, pthread_self()};
  }
};

struct State {
  Nanoseconds start{};
  Nanoseconds now{};
  Nanoseconds processor_lead{};  ///< over the real processor time
  Nanoseconds processor_shown{};
  Nanoseconds allowance = kMostAllowance;
  int pauses = 0;
  Sample last;
  bool last_was_call = false;
  Pace pace;

  /// Counts the program's own time since the last sample.
  void catch_up(const Sample& sample, bool is_call) {
    if (pauses > 0) return;
    Nanoseconds own = std::max(sample.wall - last.wall, 0ns);
    const bool is_same_thread = pthread_equal(sample.thread, last.thread) != 0;
    if ((is_call || last_was_call) && (!is_same_thread || sample.sleeps == last.sleeps)) {
      // A thread that has not slept was off its processor only to let others run, such as smsp.
      if (is_same_thread) own = std::min(own, sample.processor - last.processor);
      if (own <= allowance) {
        allowance -= own;
        processor_lead -= std::exchange(own, 0ns);
      }
    }
    now += own;
    pace.own_microseconds += Microseconds(own).count();
    last = sample;
    last_was_call = is_call;
  }
};

constinit State state;
constinit std::mutex mutex;
constinit std::atomic<bool> started = false;
constinit thread_local bool is_inside = false;
constinit thread_local int own_pauses = 0;
constinit thread_local Sample at_pause;

/// A signal's handler may read the clock while its thread is in here. It then gets the time as it stands.
class Access {
 public:
  Access() : is_outermost_(!std::exchange(is_inside, true)) {
    if (is_outermost_) mutex.lock();
  }
  ~Access() {
    if (!is_outermost_) return;
    mutex.unlock();
    is_inside = false;
  }
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;

  /// For a reading by the program.
  void catch_up() const {
    if (is_outermost_ && state.pauses == 0) state.catch_up(Sample::take(), false);
  }

 private:
  bool is_outermost_;
};

void start(const Sample& sample) {
  state.start = state.now = sample.wall;
  state.last = sample;
  // A child of fork() has only the thread that made it.
  const auto in_child = [] {
    state.pauses = own_pauses;
    state.last = Sample::take();
    state.processor_lead = state.processor_shown = 0ns;
    mutex.unlock();
  };
  pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, in_child);
  started = true;
}

void move_on(Nanoseconds time) {
  state.now += time;
  state.processor_lead += time;
}

}  // namespace

void pause() {
  const Access access;
  const Sample sample = Sample::take();
  if (!started) start(sample);
  state.catch_up(sample, true);
  ++state.pauses;
  ++own_pauses;
  at_pause = sample;
}

void resume() {
  const Access access;
  --state.pauses;
  --own_pauses;
  state.last_was_call = true;
  state.last = Sample::take();
  const Nanoseconds earned = kAllowanceForCall + (state.last.wall - at_pause.wall) / kPauseOverAllowance;
  state.allowance = std::min(state.allowance + earned, kMostAllowance);
  state.processor_lead -= state.last.processor - at_pause.processor;
}

bool has_started() { return started; }

Nanoseconds monotonic() {
  const Access access;
  access.catch_up();
  return state.now;
}

Nanoseconds lead() {
  const Access access;
  access.catch_up();
  return state.now - real_time(CLOCK_MONOTONIC);
}

Nanoseconds processor_time() {
  const Access access;
  access.catch_up();
  if (state.pauses > 0) return state.processor_shown;
  state.processor_shown = std::max(state.processor_shown, real_time(CLOCK_PROCESS_CPUTIME_ID) + state.processor_lead);
  return state.processor_shown;
}

double now() {
  const Access access;
  return Microseconds(state.now - state.start).count();
}

void advance(double microseconds) {
  const Access access;
  move_on(std::chrono::round<Nanoseconds>(Microseconds(microseconds)));
}

void advance_to(double time) {
  const Access access;
  move_on(std::max(state.start + std::chrono::ceil<Nanoseconds>(Microseconds(time)) - state.now, 0ns));
}

Pace take_pace() {
  const Access access;
  return std::exchange(state.pace, {});
}

void note_time_taken() {
  const Access access;
  state.pace = {.took_time = true};
}

}  // namespace smsp::record::program_clock
