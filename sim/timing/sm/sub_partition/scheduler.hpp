// Chooses among the warps of a sub-partition that could issue.
//
// The H100 stays with its last warp until that stalls or yields. It then takes a warp that has not yielded before one
// that has, and among equals the one that has issued least of late. That tally is a small counter for each warp: an
// issue that would overflow one halves them all instead. The choice sees the tallies as they were a few cycles ago.
#pragma once

#include <array>
#include <vector>

#include "timing/sm/sub_partition/warp.hpp"

namespace smsp {

class Scheduler {
 public:
  explicit Scheduler(const Arch& arch)
      : policy_(arch.policy), by_block_(arch.oldest_block_first), tally_(arch.tally), give_way_(arch.give_way) {}

  /// Warps of one block have the same `seniority`, and those of an older one a lower.
  void start(int warp, std::uint64_t seniority);
  void end(int warp);

  /// `eligible` is not empty.
  [[nodiscard]] int choose(WarpSet eligible, Cycle now) {
    if ((eligible & favourite_) != 0) return last_;
    if ((eligible & (eligible - 1)) == 0) return std::countr_zero(eligible);
    return choose_among(eligible, now);
  }

  [[gnu::always_inline]] void issued(int warp, bool yields, Cycle now) {
    const WarpSet bit = WarpSet{1} << warp;
    last_ = warp;
    if (policy_ != SchedulerPolicy::least_issued) [[unlikely]] {
      favourite_ = policy_ == SchedulerPolicy::round_robin ? 0 : bit;
      return;
    }
    favourite_ = static_cast<WarpSet>(!yields) << warp;
    yielded_ = (yielded_ | bit) ^ favourite_;
    if (recorded_ - counted_ == kPending) count(ranks_, pending_[counted_++ % kPending].warp());
    pending_[recorded_++ % kPending] = {now, warp};
  }

  /// The warps lose their claim, as if they had yielded.
  void set_aside(WarpSet warps) {
    if (policy_ != SchedulerPolicy::least_issued) return;
    yielded_ |= warps;
    favourite_ &= ~yielded_;
  }

  /// After a taken branch, a warp gives way to others for a moment from when its target arrives.
  void redirected(int warp, Cycle arrival) {
    if (policy_ != SchedulerPolicy::least_issued) return;
    favourite_ = 0;
    giving_way_ |= WarpSet{1} << warp;
    gives_way_until_[warp] = arrival + give_way_;
  }

  [[nodiscard]] std::uint64_t signature(Cycle now) const;
  void describe(Description& state) const;

 private:
  static constexpr std::uint32_t kPending = 32;

  /// Its cycle, and below that its warp.
  struct Issue {
    std::uint64_t bits = 0;

    Issue() = default;
    Issue(Cycle cycle, int warp) : bits(cycle * kMostWarpSlots + warp) {}
    [[nodiscard]] Cycle cycle() const { return static_cast<Cycle>(bits / kMostWarpSlots); }
    [[nodiscard]] std::size_t warp() const { return bits % kMostWarpSlots; }
  };

  /// A warp's place in the order of choice, the least first. From the weightiest part to the lightest: the warps of
  /// older blocks, its tally, and the slots above its own.
  struct Rank {
    static constexpr int kTallyShift = 8;
    static constexpr int kOlderShift = 16;
    static constexpr int kTallyBits = 0xff << kTallyShift;

    std::uint32_t bits = 0;

    Rank() = default;
    Rank(int older, int tally, int warp)
        : bits(older << kOlderShift | tally << kTallyShift | (kMostWarpSlots - 1 - warp)) {}
    [[nodiscard]] int tally() const { return (bits & kTallyBits) >> kTallyShift; }
    [[nodiscard]] int warp() const { return kMostWarpSlots - 1 - (bits & (kMostWarpSlots - 1)); }
    void count() { bits += 1 << kTallyShift; }
    void halve() { bits = (bits & ~kTallyBits) | ((bits & kTallyBits) >> 1 & kTallyBits); }
  };

  using Ranks = std::array<Rank, kMostWarpSlots>;

  [[nodiscard]] int choose_among(WarpSet candidates, Cycle now);
  [[nodiscard]] int least_issued(WarpSet candidates, Cycle now);
  void rank_blocks();
  /// Counts the pending issues that a choice sees by now, and returns the first that it does not see.
  std::uint32_t count_seen(Ranks& ranks, Cycle now) const;
  void catch_up(Cycle now) { counted_ = count_seen(ranks_, now); }

  void count(Ranks& ranks, std::size_t warp) const {
    if (ranks[warp].tally() < tally_.most) [[likely]] {
      ranks[warp].count();
    } else {
      for (Rank& rank : ranks) rank.halve();
    }
  }

  SchedulerPolicy policy_;
  bool by_block_;
  IssueTally tally_;
  int give_way_;
  int last_ = 0;
  WarpSet favourite_ = 1;  ///< the warp that it stays with, if any
  WarpSet yielded_ = 0;
  WarpSet giving_way_ = 0;  ///< those whose time for that may not be over
  std::uint32_t recorded_ = 0;
  std::uint32_t counted_ = 0;
  Ranks ranks_;
  std::array<Issue, kPending> pending_;  ///< those from `counted_` to `recorded_` are not in the tallies yet
  std::array<Cycle, kMostWarpSlots> gives_way_until_{};
  std::array<std::uint64_t, kMostWarpSlots> seniorities_{};
  std::vector<int> by_age_;  ///< the oldest first
};

}  // namespace smsp
