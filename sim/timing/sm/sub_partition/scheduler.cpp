#include "timing/sm/sub_partition/scheduler.hpp"

#include <algorithm>

namespace smsp {
namespace {

constexpr auto kSlotBits = [] {
  std::array<WarpSet, kMostWarpSlots> bits{};
  for (int slot = 0; slot < kMostWarpSlots; ++slot) bits[slot] = WarpSet{1} << slot;
  return bits;
}();

}  // namespace

std::uint32_t Scheduler::count_seen(Ranks& ranks, Cycle now) const {
  std::uint32_t next = counted_;
  const Cycle seen = now - tally_.delay;
  for (const std::uint32_t end = recorded_; next != end && pending_[next % kPending].cycle() <= seen; ++next) {
    count(ranks, pending_[next % kPending].warp());
  }
  return next;
}

void Scheduler::start(int warp, std::uint64_t seniority) {
  catch_up(kNever);
  ranks_[warp] = {};
  yielded_ &= ~(WarpSet{1} << warp);
  by_age_.push_back(warp);
  seniorities_[warp] = by_block_ ? seniority : 0;
  rank_blocks();
}

void Scheduler::rank_blocks() {
  for (const int warp : by_age_) {
    const auto is_older = [&](int other) { return seniorities_[other] < seniorities_[warp]; };
    ranks_[warp] = {static_cast<int>(std::ranges::count_if(by_age_, is_older)), ranks_[warp].tally(), warp};
  }
}

void Scheduler::end(int warp) { std::erase(by_age_, warp); }

inline int Scheduler::least_issued(WarpSet candidates, Cycle now) {
  for_each_bit(candidates & giving_way_, [&](int warp) {
    if (now >= gives_way_until_[warp]) giving_way_ ^= WarpSet{1} << warp;
  });
  if (const WarpSet keen = candidates & ~(yielded_ | giving_way_); keen != 0) candidates = keen;
  if (std::has_single_bit(candidates)) return std::countr_zero(candidates);
  catch_up(now);
  // Half the slots at a time, with no branch, so that it vectorises.
  constexpr int kHalf = kMostWarpSlots / 2;
  Rank least;
  least.bits = UINT32_MAX;
  for (const Rank* ranks = ranks_.data(); candidates != 0; candidates >>= kHalf, ranks += kHalf) {
#pragma GCC unroll 1
    for (int warp = 0; warp < kHalf; ++warp) {
      const std::uint32_t bits = ranks[warp].bits | -static_cast<std::uint32_t>((candidates & kSlotBits[warp]) == 0);
      least.bits = bits < least.bits ? bits : least.bits;
    }
  }
  return least.warp();
}

int Scheduler::choose_among(WarpSet candidates, Cycle now) {
  if (policy_ == SchedulerPolicy::least_issued) return least_issued(candidates, now);
  const auto can_issue = [&](int warp) { return (candidates >> warp & 1) != 0; };
  if (policy_ == SchedulerPolicy::greedy_oldest) return *std::find_if(by_age_.begin(), by_age_.end(), can_issue);
  if (policy_ == SchedulerPolicy::greedy_youngest) return *std::find_if(by_age_.rbegin(), by_age_.rend(), can_issue);
  return (last_ + 1 + std::countr_zero(std::rotr(candidates, last_ + 1))) % kMostWarpSlots;
}

std::uint64_t Scheduler::signature(Cycle now) const {
  Ranks seen = ranks_;
  count_seen(seen, now);
  std::uint64_t hash = std::uint64_t{yielded_} << 8 | last_;
  for (const int warp : by_age_) hash = std::rotl(hash, 5) ^ seen[warp].tally();
  return hash;
}

void Scheduler::describe(Description& state) const {
  // `giving_way` only saves a look at the times. Ages change only when a warp comes or goes.
  const auto& [policy, by_block, tally, give_way, last, favourite, yielded, giving_way, recorded, counted, ranks,
               pending, gives_way_until, seniorities, by_age] = *this;
  Ranks seen = ranks;
  const std::uint32_t unseen = count_seen(seen, state.now);
  state.values(last, favourite, yielded, recorded - unseen);
  for (const int warp : by_age) {
    state.value(seen[warp].tally());
    state.time(gives_way_until[warp]);
  }
  for (std::uint32_t i = unseen; i != recorded; ++i) {
    state.time(pending[i % kPending].cycle() + tally.delay);
    state.values(pending[i % kPending].warp());
  }
}

}  // namespace smsp
