#include "support/parallel.hpp"

#include <malloc.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

#include "smsp/cancel.hpp"
#include "support/interrupts.hpp"

namespace smsp {
namespace {

/// Whatever fits on the main thread's stack must fit on the pool's, which would be half the size.
constexpr std::size_t kStackBytes = std::size_t{8} << 20;

template <class Task>
void start_helpers(tbb::task_group& helpers, std::size_t count, const Task& task) {
  static const tbb::global_control stacks(tbb::global_control::thread_stack_size, kStackBytes);
  // The pool's threads start here and inherit this mask. Otherwise an idle one would take an interrupt that another
  // thread is holding back, and end the program.
  const InterruptsHeld interrupts;
  for (std::size_t helper = 0; helper < count; ++helper) helpers.run(task);
}

}  // namespace

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::exception_ptr> failures(count);
  std::atomic<std::size_t> next = 0;
  const auto drain = [&, stop = CancelOn::current()] {
    const CancelOn cancel(stop);
    for (auto index = next++; index < count; index = next++) {
      try {
        throw_if_cancelled();
        work(index);
      } catch (...) {
        failures[index] = std::current_exception();
        next = count;
      }
    }
  };
  if (count > 1) {
    const auto threads = std::min(count, jobs());
    tbb::task_group helpers;
    start_helpers(helpers, threads - 1, drain);
    helpers.run_and_wait(drain);
  } else {
    drain();
  }
  for (const auto& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void release_freed_memory() { malloc_trim(0); }

std::size_t jobs() {
  return std::min(static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()),
                  tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

void limit_jobs(std::optional<std::size_t> jobs) {
  static std::optional<tbb::global_control> limit;
  limit.reset();
  if (jobs) limit.emplace(tbb::global_control::max_allowed_parallelism, *jobs);
}

}  // namespace smsp
