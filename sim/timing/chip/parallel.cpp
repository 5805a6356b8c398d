#include "timing/chip/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "smsp/cancel.hpp"

namespace smsp {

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
  {
    std::vector<std::jthread> others;
    const auto threads = std::min<std::size_t>(count, std::thread::hardware_concurrency());
    while (others.size() + 1 < threads) others.emplace_back(drain);
    drain();
  }
  for (const auto& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace smsp
