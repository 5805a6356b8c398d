// One of an SM's sub-partitions: its warps, their scheduler, and the pipes and registers that they issue to.
//
// A warp is always in one of three sets. A `timed` warp sits out its stall count. A `parked` one waits for something of
// its own: an instruction, a counter, a barrier. A `ready` one lacks only a pipe, a queue entry or the scheduler's
// choice. Stall counts and math pipes run in issue time, which stands still while dispatch is held up.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "timing/sm/sub_partition/math_pipes.hpp"
#include "timing/sm/sub_partition/register_ports.hpp"
#include "timing/sm/sub_partition/scheduler.hpp"
#include "timing/sm/sub_partition/sm_context.hpp"
#include "timing/sm/sub_partition/write_back.hpp"

namespace smsp {

class SubPartition {
 public:
  SubPartition(SmContext& sm, int index);

  /// Runs the cycle in all of an SM's sub-partitions. Returns the next in which one has something to do, or kNever.
  static Cycle cycle(std::span<SubPartition> all, Cycle now);

  /// The warp in this slot, which the SM has filled in, starts to run.
  void start(int slot, Cycle now);
  void on_notice(const Notice& notice, int slot, Cycle now);
  void on_alarm(const Alarm& alarm, int slot);

  [[nodiscard]] std::span<Warp> warps() { return warps_; }
  [[nodiscard]] std::span<const Warp> warps() const { return warps_; }
  /// What the warp waits for, in a message about a run that was stopped.
  [[nodiscard]] Stall reason_of(int slot) const;

  /// Charges all cycles before `now`.
  void settle(Cycle now);
  /// Equal for equal states, and quick.
  [[nodiscard]] std::uint64_t signature(Cycle now) const;
  /// Call after `settle`.
  void describe(Description& state) const;

 private:
  static constexpr std::uint64_t kWheel = kLongestStall + 1;
  using Until = Parking::Until;

  /// The ready warps that a full queue turns away.
  struct Refused {
    WarpSet mio = 0;
    WarpSet lg = 0;
    Cycle until = kNever;

    [[nodiscard]] WarpSet all() const { return mio | lg; }
  };

  // The cycle, in sub_partition.cpp.
  void run_cycle(Cycle now);
  void charge_idle_cycles(Cycle now);
  void end_stall_counts(Cycle now);
  void look_at_queues(Cycle now);
  void issue_among(WarpSet eligible, Cycle now);
  void advance_issue_time(Cycle now);
  void issue(int slot, Cycle now, bool alone);
  void dispatch(const Op& op, int slot, bool alone, IssueEvent& event);
  void count_in_pipe(int pipe, int cycles, IssueEvent& event);
  WarpSet issue_more(int first, Cycle now);
  void charge(WarpSet warps, Stall reason, Cycle begin, Cycle cycles);
  void charge_refused(Cycle begin, Cycle cycles);
  /// Enters a warp that has issued for its next instruction. `absent` says that it is still fetching that, or asleep.
  /// Only a warp that `why_cannot_issue` could stop is examined when its stall count ends.
  void line_up(const Warp& warp, WarpSet bit, bool absent) {
    const Op& next = *warp.op;
    waiters_.add(next, bit);
    const int causes =
        (next.wait_mask & warp.scoreboard.raised) | int{warp.restrained} | int{next.may_block} | int{absent};
    to_examine_ |= causes != 0 ? bit : 0;
  }

  // Pipes that sub-partitions share, in shared_pipes.cpp.
  void see_shared_pipes(Cycle now);
  [[nodiscard]] WarpSet suited_to_shared_pipes(WarpSet eligible) const;

  // What keeps a warp from issuing, in waiting.cpp.
  std::optional<Parking> why_cannot_issue(Warp& warp, Cycle now);
  bool is_draining(Warp& warp, Cycle now);
  void examine(WarpSet warps, Cycle now);
  void end_warp(int slot, Cycle now);
  [[nodiscard]] bool can_follow(const Warp& warp, Cycle now) const;
  void park(int slot, const Parking& parking, Cycle now);
  void charge_parked(Warp& warp, Cycle now);
  void wake(int slot, Until cause, Cycle now);
  void lower_counter(int slot, int counter, Cycle now);
  [[nodiscard]] Refused refused_by_queues(Cycle now) const;
  Cycle constant_arrival(const Warp& warp, Cycle now);
  void report(WarpSet warps, Stall reason, Cycle begin, Cycle end) const;
  void report(IssueEvent event, Warp& warp, bool paired, Cycle now);

  // What instructions do beyond pipes and registers, in effects.cpp.
  bool take_effect(Warp& warp, Cycle now);
  void pass_through_unit(Warp& warp, Cycle now);
  bool sleep(Warp& warp, Cycle now);
  void release_counters(const Warp& warp, Cycle start);
  int advance(Warp& warp, WarpSet bit, int stall, Cycle now);
  int end_step(Warp& warp, int stall, Cycle now);
  void next_step(Warp& warp);
  int redirect(Warp& warp, int cycles, int stall, Cycle now);

  /// If not, the scheduler's state has no effect any more, and need not recur.
  [[nodiscard]] bool may_have_to_choose() const {
    return sm_.jobs_waiting > 0 || std::popcount(timed_ | ready_ | parked_) > 1;
  }

  SmContext& sm_;
  Observer* observer_;
  int index_;
  int issue_width_;
  bool any_warps_;     ///< every eligible warp issues, not only one
  bool shares_pipes_;  ///< some math pipe serves several sub-partitions

  IssueTime issue_time_{};
  Cycle settled_ = 0;  ///< the real cycle that `issue_time_` stands for; timed and ready warps are charged until then
  Cycle next_cycle_ = kNever;
  WarpSet timed_ = 0;
  WarpSet ready_ = 0;
  WarpSet parked_ = 0;
  WarpSet woken_ = 0;       ///< parked, but what they waited for has happened
  WarpSet to_examine_ = 0;  ///< timed, and perhaps not ready when that time is over
  WarpSet paired_ = 0;      ///< has just issued the first of a pair
  std::uint64_t due_ =
      0;  ///< a bit for each cycle from `issue_time_` on with a dispatch stall or the end of a stall count
  std::array<WarpSet, kWheel> wheel_{};  ///< the timed warps, by the issue time at which they wake

  Waiters waiters_;
  Refused refused_;

  Scheduler scheduler_;
  MathPipes pipes_;
  RegisterPorts registers_;
  WriteBack write_back_;
  L0Cache l0_;
  FetchPort fetch_port_;
  std::vector<Warp> warps_;
};

}  // namespace smsp
