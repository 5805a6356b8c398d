#include "study/scenario/host_times.hpp"

#include <algorithm>
#include <vector>

namespace smsp {
namespace {

// Both are from the steps of eleven PyTorch and CuPy programs, timed with and without the recorder.
constexpr std::size_t kOneInUndisturbed = 6;
constexpr double kMostAddedMicroseconds = 1000;

}  // namespace

HostTimes::HostTimes(std::span<const Entry> entries) {
  std::vector<double> times;
  for (const Entry& entry : entries) {
    // The later nodes of a graph have no call of their own.
    if (entry.host_microseconds.value_or(0) > 0) times.push_back(*entry.host_microseconds);
  }
  std::ranges::sort(times);
  if (!times.empty()) usual_ = times[times.size() / kOneInUndisturbed];
}

double HostTimes::undisturbed(double recorded_microseconds) const {
  return std::max(std::min(recorded_microseconds, usual_), recorded_microseconds - kMostAddedMicroseconds);
}

}  // namespace smsp
