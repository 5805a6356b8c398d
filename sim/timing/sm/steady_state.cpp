#include "timing/sm/steady_state.hpp"

#include <algorithm>

namespace smsp {
namespace {

constexpr std::uint64_t kLargestCount = std::uint64_t{1} << 60;
/// The state's period may be a multiple of its signature's.
constexpr int kMostComparisons = 16;
/// Bounds the memory of a search, and so the longest period that it finds.
constexpr std::size_t kMostSignatures = 1 << 16;
/// In issues. A comparison costs about as much as a thousand.
constexpr std::uint64_t kShortestRest = 1 << 14;
constexpr std::uint64_t kOuterGain = 4;
constexpr std::uint64_t kLongestRest = 1 << 21;

}  // namespace

void SteadyState::look(Cycle now) {
  if (sm_.counts.issued < resume_at_) return;
  if (sm_.observer != nullptr && now + sm_.skipped < sm_.observer->watches_until()) return;
  std::uint64_t signature = blocks_.turnover();
  for (const SubPartition& each : sub_partitions_) signature = std::rotl(signature, 13) ^ each.signature(now);
  ++laps_;

  if (!sm_.laps.recording) {
    if (seen_.size() == kMostSignatures) seen_.clear();
    const auto [earlier, is_new] = seen_.try_emplace(signature, laps_);
    if (is_new) return;
    signature_ = signature;
    signature_laps_ = laps_ - earlier->second;
    begin_recording(now);
  } else if (signature != signature_) {
    if (laps_ > kMostComparisons * signature_laps_ && !seeks_outer_loop()) give_up();
  } else {
    settle(now);
    if (describe(now) == state_) return skip(now);
    if (++comparisons_ == kMostComparisons) give_up();
  }
}

void SteadyState::settle(Cycle now) {
  for (SubPartition& each : sub_partitions_) each.settle(now);
}

std::vector<std::int64_t> SteadyState::describe(Cycle now) const {
  std::vector<std::int64_t> words;
  words.reserve(state_.size());
  Description state{words, now};
  blocks_.describe(state);
  for (const SubPartition& each : sub_partitions_) each.describe(state);
  sm_.describe(state);
  return words;
}

void SteadyState::begin_recording(Cycle now) {
  settle(now);
  state_ = describe(now);
  counts_ = sm_.simulated_counts();
  began_ = now;
  laps_ = 0;
  comparisons_ = 0;
  sm_.laps.recording = true;
  if (sm_.observer != nullptr) sm_.observer->begin_period();
}

void SteadyState::stop_recording() {
  for (SubPartition& each : sub_partitions_) {
    for (Warp& warp : each.warps()) warp.period.clear();
  }
  sm_.laps.recording = false;
  sm_.laps.recorded = 0;
  seen_ = {};
}

void SteadyState::give_up() {
  stop_recording();
  if (seeks_outer_loop()) {
    enough_skips_ *= kOuterGain;
    return;
  }
  rest_ = std::clamp(2 * rest_, kShortestRest, kLongestRest);
  resume_at_ = sm_.counts.issued + rest_;
}

void SteadyState::skip(Cycle now) {
  const Counts& counts = sm_.counts;
  const Counts period = tallies_since(sm_.simulated_counts(), counts_);
  const std::uint64_t growth = std::max(period.warp_cycles, period.issued);
  const std::uint64_t so_far = std::max(counts.warp_cycles + skipped_.warp_cycles, counts.issued + skipped_.issued);
  const std::uint64_t most = (kLargestCount - std::min(so_far, kLargestCount)) / std::max<std::uint64_t>(growth, 1);
  std::uint64_t times = most;
  const auto for_each_mover = [&](auto visit) {
    for (SubPartition& each : sub_partitions_) {
      for (Warp& warp : each.warps()) {
        if (!warp.period.empty() && times > 0) visit(warp);
      }
    }
  };
  for_each_mover([&](Warp& warp) { times = warp.path->repeats(warp.period, times); });
  if (times == most) throw Endless{};
  if (seeks_outer_loop() && times * growth <= kOuterGain * last_gain_) return;
  if (times == 0) {
    give_up();
    ++skips_;
    return;
  }
  for_each_mover([&](Warp& warp) { warp.path->skip(warp.period, times); });
  add_tallies(skipped_, period, times);
  sm_.skipped += (now - began_) * static_cast<Cycle>(times);
  if (sm_.observer != nullptr) sm_.observer->repeat_period(times);
  skips_ = seeks_outer_loop() ? 0 : skips_ + 1;
  last_gain_ = times * growth;
  rest_ = 0;
  stop_recording();
}

}  // namespace smsp
