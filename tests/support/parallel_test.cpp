#include "support/parallel.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "catch.hpp"
#include "smsp/cancel.hpp"
#include "support/error.hpp"
#include "support/interrupts.hpp"

namespace smsp {
namespace {

/// The threads that take part in three levels of parallel work.
std::set<pid_t> threads_of_nested_work() {
  std::mutex mutex;
  std::set<pid_t> threads;
  for_each_index(8, [&](std::size_t) {
    for_each_index(8, [&](std::size_t) {
      for_each_index(8, [&](std::size_t) {
        std::this_thread::yield();
        const std::scoped_lock lock(mutex);
        threads.insert(gettid());
      });
    });
  });
  return threads;
}

TEST_CASE("Each index is worked on once") {
  const std::size_t count = GENERATE(0, 1, 2, 1000);
  std::vector<std::atomic<int>> calls(count);
  for_each_index(count, [&](std::size_t index) { ++calls[index]; });
  CHECK(std::ranges::all_of(calls, [](const auto& times) { return times == 1; }));
}

TEST_CASE("Of several failures in parallel, the first in order is reported") {
  const auto fail_from_three = [](std::size_t index) {
    if (index >= 3) throw InputError(std::to_string(index));
  };
  CHECK_THROWS_WITH(for_each_index(100, fail_from_three), "3");
}

TEST_CASE("Nested work uses no more threads than there are cores") {
  CHECK(threads_of_nested_work().size() <= std::thread::hardware_concurrency());
}

TEST_CASE("With one job, all work is done by the caller") {
  limit_jobs(1);
  const auto threads = threads_of_nested_work();
  limit_jobs(std::nullopt);
  CHECK(threads == std::set{gettid()});
}

TEST_CASE("A stop reaches nested work on every thread, and no later work") {
  {
    const std::stop_source stop;
    const CancelOn cancel(stop.get_token());
    const auto spin_until_stopped = [&](std::size_t) {
      for_each_index(4, [&](std::size_t) {
        std::stop_source(stop).request_stop();
        while (true) throw_if_cancelled();
      });
    };
    CHECK_THROWS_AS(for_each_index(4, spin_until_stopped), Cancelled);
  }
  CHECK_NOTHROW(threads_of_nested_work());
}

TEST_CASE("The idle pool leaves an interrupt to the thread that holds it back") {
  threads_of_nested_work();
  const InterruptsHeld interrupts;
  kill(getpid(), SIGTERM);
  threads_of_nested_work();
  CHECK(interrupts.pending());
  CHECK(interrupts.take({}).value().signal == SIGTERM);
}

}  // namespace
}  // namespace smsp
