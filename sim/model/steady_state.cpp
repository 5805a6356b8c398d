#include "model/steady_state.hpp"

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
  if (commons_.counts.issued < resume_at_) return;
  if (commons_.observer != nullptr && now + commons_.skipped < commons_.observer->watches_until()) return;
  std::uint64_t signature = blocks_.turnover();
  for (SubPartition& each : sub_partitions_) signature = std::rotl(signature, 13) ^ each.signature(now);
  ++laps_;

  if (!commons_.laps.recording) {
    if (seen_.size() == kMostSignatures) seen_.clear();
    const auto [earlier, is_new] = seen_.try_emplace(signature, laps_);
    if (is_new) return;
    signature_ = signature;
    signature_laps_ = laps_ - earlier->second;
    begin_recording(now);
  } else if (signature != signature_) {
    if (laps_ > kMostComparisons * signature_laps_ && !seeks_outer_loop()) give_up();
  } else if (describe(now) != state_) {
    if (++comparisons_ == kMostComparisons) give_up();
  } else {
    skip(now);
  }
}

std::vector<std::int64_t> SteadyState::describe(Cycle now) {
  std::vector<std::int64_t> words{static_cast<std::int64_t>(blocks_.turnover())};
  words.reserve(state_.size());
  Description state{words, now};
  for (SubPartition& each : sub_partitions_) {
    each.settle(now);
    each.describe(state);
  }
  commons_.describe(state);
  return words;
}

void SteadyState::begin_recording(Cycle now) {
  state_ = describe(now);
  counts_ = commons_.counts;
  memory_ = commons_.memory.counts();
  began_ = now;
  laps_ = 0;
  comparisons_ = 0;
  commons_.laps.recording = true;
  if (commons_.observer != nullptr) commons_.observer->begin_period();
}

void SteadyState::stop_recording() {
  for (SubPartition& each : sub_partitions_) {
    for (Warp& warp : each.warps()) warp.period.clear();
  }
  commons_.laps.recording = false;
  commons_.laps.recorded = 0;
  seen_ = {};
}

void SteadyState::give_up() {
  stop_recording();
  if (seeks_outer_loop()) {
    enough_skips_ *= kOuterGain;
    return;
  }
  rest_ = std::clamp(2 * rest_, kShortestRest, kLongestRest);
  resume_at_ = commons_.counts.issued + rest_;
}

void SteadyState::skip(Cycle now) {
  const Counts& counts = commons_.counts;
  const auto growth = std::max(counts.warp_cycles - counts_.warp_cycles, counts.issued - counts_.issued);
  const std::uint64_t so_far = std::max(counts.warp_cycles, counts.issued);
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
  add_periods(times, now - began_);
  skips_ = seeks_outer_loop() ? 0 : skips_ + 1;
  last_gain_ = times * growth;
  rest_ = 0;
  stop_recording();
}

void SteadyState::add_periods(std::uint64_t times, Cycle period) {
  Counts& counts = commons_.counts;
  const auto extend = [&](std::uint64_t& count, std::uint64_t before) { count += (count - before) * times; };
  skipped_issues_ += (counts.issued - counts_.issued) * times;
  for (const auto count : {&Counts::issued, &Counts::issue_cycles, &Counts::warp_cycles}) {
    extend(counts.*count, counts_.*count);
  }
  for (std::size_t i = 0; i < counts.stalls.size(); ++i) extend(counts.stalls[i], counts_.stalls[i]);
  for (std::size_t i = 0; i < counts.jobs.size(); ++i)
    extend(counts.jobs[i].instructions, counts_.jobs[i].instructions);
  for (std::size_t i = 0; i < counts.pipes.size(); ++i) {
    extend(counts.pipes[i].instructions, counts_.pipes[i].instructions);
    extend(counts.pipes[i].busy_cycles, counts_.pipes[i].busy_cycles);
  }
  const MemoryCounts memory = commons_.memory.counts();
  for (const auto count :
       {&MemoryCounts::shared_wavefronts, &MemoryCounts::data_stage_cycles, &MemoryCounts::wgmma_cycles}) {
    skipped_memory_.*count += (memory.*count - memory_.*count) * times;
  }
  commons_.skipped += period * static_cast<Cycle>(times);
  if (commons_.observer != nullptr) commons_.observer->repeat_period(times);
}

}  // namespace smsp
