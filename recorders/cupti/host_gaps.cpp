#include "cupti/host_gaps.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <utility>

namespace smsp::record {
namespace {

/// Fewer calls would confuse the many places where a step launches the same kernel.
constexpr std::size_t kCallsOfPlace = 4;
constexpr std::size_t kMostPlaces = 1 << 18;

/// Addresses and the sizes of grids may change from step to step.
std::size_t hash_of(std::span<const Step> steps) {
  std::size_t hash = 0;
  for (const Step& step : steps) boost::hash_combine(hash, step.call ? step.call->launch.kernel : std::string());
  return hash;
}

}  // namespace

void HostGaps::note_wait(std::chrono::nanoseconds now) { waited_at_ = waited_at_.value_or(now); }

HostGap HostGaps::note_call(std::span<const Step> steps, std::chrono::nanoseconds now) {
  const bool is_recorded = std::ranges::any_of(steps, [](const Step& step) { return step.admission.has_value(); });
  HostGap gap{.whole = now - std::exchange(last_call_at_, now),
              .is_undisturbed = !std::exchange(was_last_recorded_, is_recorded) && !is_recorded};
  if (const auto waited_at = std::exchange(waited_at_, std::nullopt)) gap.since_wait = now - *waited_at;

  last_calls_.push_back(hash_of(steps));
  if (last_calls_.size() > kCallsOfPlace) last_calls_.pop_front();
  std::size_t place = boost::hash_range(last_calls_.begin(), last_calls_.end());
  boost::hash_combine(place, gap.since_wait.has_value());
  if (gap.is_undisturbed) {
    if (undisturbed_.size() == kMostPlaces) undisturbed_.clear();
    return undisturbed_[place] = gap;
  }
  const auto earlier = undisturbed_.find(place);
  // A first step also loads and compiles its kernels.
  return earlier != undisturbed_.end() && earlier->second.whole <= gap.whole ? earlier->second : gap;
}

}  // namespace smsp::record
