// One of an SM's sub-partitions: its warps, their scheduler, and the pipes and registers that they issue to.
//
// A warp is always in one of three sets. A `timed` warp sits out its stall count. A `parked` one waits for something of
// its own: an instruction, a counter, a barrier. A `ready` one lacks only a pipe, a queue entry or the scheduler's
// choice. Stall counts and math pipes run on the sub-partition's own clock, which stands still while dispatch is held
// up.
#pragma once

#include <array>
#include <vector>

#include "model/commons.hpp"
#include "model/math_pipes.hpp"
#include "model/register_ports.hpp"
#include "model/scheduler.hpp"
#include "model/write_back.hpp"

namespace smsp {

class SubPartition {
 public:
  SubPartition(Commons& commons, int index);

  /// Runs the cycle in all of an SM's sub-partitions. Returns the next in which one has something to do, or kNever.
  static Cycle cycle(std::span<SubPartition> all, Cycle now);

  /// The warp in this slot, which the SM has filled in, starts to run.
  void start(int slot, Cycle now);
  void hear(const Notice& notice, int slot, Cycle now);
  void ring(const Alarm& alarm, int slot);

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
  template <bool kOrdinary>
  void run_cycle(Cycle now);
  template <bool kOrdinary>
  void pass_idle(Cycle now);
  void wake(Cycle now);
  template <bool kOrdinary>
  void freeze(int cycles, WarpSet throttled, Cycle now);
  WarpSet issue_more(int first, Cycle now);
  template <bool kOrdinary>
  void issue(int slot, Cycle now, bool alone);
  /// Enters a warp that has issued for its next instruction. `absent` says that it is still fetching that, or asleep.
  void line_up(const Warp& warp, WarpSet bit, bool absent) {
    const Op& next = *warp.op;
    waiters_.toggle(next, bit);
    const int doubts = (next.wait_mask & warp.scoreboard.raised) | int{warp.restrained} | int{next.asks} | int{absent};
    doubtful_ |= doubts != 0 ? bit : 0;
  }
  void see_shared_pipes(Cycle now);
  [[nodiscard]] WarpSet suited_to_shared_pipes(WarpSet eligible) const;
  template <bool kOrdinary>
  void charge(WarpSet warps, Stall reason, Cycle begin, Cycle cycles);
  template <bool kOrdinary>
  void charge_refused(Cycle begin, Cycle cycles);
  template <bool kOrdinary>
  void report_wait(WarpSet warps, Cycle begin, Cycle cycles) const;

  // What keeps a warp from issuing, in waiting.cpp.
  void examine(WarpSet warps, Cycle now);
  bool park_if_hindered(Warp& warp, int slot, Cycle now);
  [[nodiscard]] bool can_follow(const Warp& warp, Cycle now) const;
  bool park_if_restrained(Warp& warp, int slot, Cycle now);
  bool park_on_counters(Warp& warp, int slot, unsigned counters, Cycle now);
  void park(int slot, const Parking& parking);
  void charge_parked(Warp& warp, Cycle now);
  void rouse(int slot, Until cause, Cycle now);
  void lower_counter(int slot, int counter, Cycle now);
  [[nodiscard]] Refused refused_by_queues(Cycle now) const;
  Cycle constant_arrival(const Warp& warp, Cycle now);
  void report(WarpSet warps, Stall reason, Cycle begin, Cycle end) const;
  void report(IssueEvent event, Warp& warp, bool paired, Cycle now);

  // What instructions do beyond pipes and registers, in effects.cpp.
  bool take_effect(Warp& warp, int slot, Cycle now);
  void pass_through_unit(Warp& warp, Cycle now);
  bool sleep(Warp& warp, Cycle now);
  void release_counters(const Warp& warp, Cycle start);
  int advance(Warp& warp, WarpSet bit, int stall, Cycle now);
  int end_step(Warp& warp, int stall, Cycle now);
  void next_step(Warp& warp);
  int redirect(Warp& warp, int cycles, int stall, Cycle now);

  /// If not, the scheduler's state has no effect any more, and need not recur.
  [[nodiscard]] bool may_have_to_choose() const {
    return commons_.jobs_waiting > 0 || std::popcount(timed_ | ready_ | parked_) > 1;
  }

  Commons& commons_;
  Observer* observer_;
  int index_;
  int issue_width_;
  bool any_warps_;  ///< issue is unlimited
  bool ordinary_;   ///< one issue a cycle, into its own pipes, with nobody watching: the cycle is compiled for that

  Cycle clock_ = 0;
  Cycle settled_ = 0;  ///< the real cycle that `clock_` stands for; timed and ready warps are charged until then
  Cycle next_cycle_ = kNever;
  WarpSet timed_ = 0;
  WarpSet ready_ = 0;
  WarpSet parked_ = 0;
  WarpSet roused_ = 0;     ///< parked, and due for another look
  WarpSet doubtful_ = 0;   ///< timed, and perhaps not ready when that time is over
  WarpSet paired_ = 0;     ///< has just issued the first of a pair
  std::uint64_t due_ = 0;  ///< a bit for each cycle from `clock_` on with a freeze or the end of a stall count
  std::array<WarpSet, kWheel> wheel_{};  ///< the timed warps, by the clock at which they wake

  Waiters waiters_;
  Refused refused_;

  Scheduler scheduler_;
  MathPipes pipes_;
  RegisterPorts registers_;
  WriteBack write_back_;
  L0Cache l0_;
  std::vector<Warp> warps_;
};

}  // namespace smsp
