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
  std::vector<double> known;
  std::vector<double> recorded;
  for (const Entry& entry : entries) {
    // The later nodes of a graph have no call of their own.
    if (entry.host_microseconds.value_or(0) == 0) continue;
    (entry.is_host_undisturbed ? known : recorded).push_back(*entry.host_microseconds);
  }
  std::ranges::sort(known);
  std::ranges::sort(recorded);
  if (known.size() > recorded.size()) {
    usual_ = known[known.size() / 2];
  } else if (!recorded.empty()) {
    usual_ = recorded[recorded.size() / kOneInUndisturbed];
  }
}

double HostTimes::undisturbed(const Entry& entry, double recorded_microseconds) const {
  if (entry.is_host_undisturbed) return recorded_microseconds;
  return std::max(std::min(recorded_microseconds, usual_), recorded_microseconds - kMostAddedMicroseconds);
}

}  // namespace smsp
