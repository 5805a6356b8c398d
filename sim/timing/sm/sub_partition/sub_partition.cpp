// One cycle of a sub-partition, from top to bottom, and then its steps.
#include "timing/sm/sub_partition/sub_partition.hpp"

#include <utility>

namespace smsp {

SubPartition::SubPartition(SmContext& sm, int index)
    : sm_(sm),
      observer_(sm.observer),
      index_(index),
      issue_width_(sm.arch.issue_width),
      any_warps_(sm.arch.issuing_warps > 1),
      shares_pipes_(sm.shared_math_pipes != 0),
      scheduler_(sm.arch),
      pipes_(sm.jobs),
      registers_(sm.arch, sm.jobs),
      write_back_(sm.arch, sm.alarms, sm.result_bus),
      l0_(sm.arch, sm.instruction_caches, sm.offsets.back().first_line),
      fetch_port_(sm.arch.front.branch),
      warps_(sm.arch.capacity.warps / sm.arch.sub_partitions) {
  for (std::size_t job = 0; job < sm.jobs.size(); ++job) {
    const std::uint32_t first = sm.offsets[job].first_line;
    if (!sm.jobs[job].launched) l0_.warm(first, sm.offsets[job + 1].first_line - first);
  }
}

Cycle SubPartition::cycle(std::span<SubPartition> all, Cycle now) {
  Cycle next = kNever;
  const auto order = all.front().sm_.priority_order;  // a copy, since it changes on the way
  for (const int index : std::span(order).first(all.size())) {
    SubPartition& each = all[index];
    if (each.next_cycle_ == now) each.run_cycle(now);
    next = std::min(next, each.next_cycle_);
  }
  return next;
}

[[gnu::always_inline]] inline void SubPartition::run_cycle(Cycle now) {
  charge_idle_cycles(now);
  end_stall_counts(now);
  if (shares_pipes_) see_shared_pipes(now);
  const WarpSet throttled = ready_ & pipes_.throttled(waiters_, issue_time_);
  look_at_queues(now);

  // While dispatch is held up, nothing issues and the issue time stands still.
  const int held_up = registers_.take_dispatch_stall(issue_time_);
  const int cycles = std::max(held_up, 1);
  const WarpSet eligible = ready_ & ~throttled & ~refused_.all();
  charge_refused(now, cycles);
  charge(timed_, Stall::wait, now, cycles);
  charge(throttled, Stall::math_pipe_throttle, now, cycles);
  if (held_up > 0) {
    charge(eligible, Stall::dispatch_stall, now, cycles);
    settled_ = next_cycle_ = now + cycles;
    return;
  }
  if (eligible != 0) issue_among(eligible, now);
  advance_issue_time(now);
}

/// Nothing has changed since the last cycle that was run, so the warps are still waiting for the same reasons.
[[gnu::always_inline]] inline void SubPartition::charge_idle_cycles(Cycle now) {
  const Cycle idle = now - settled_;
  if (idle <= 0) return;
  charge(timed_, Stall::wait, settled_, idle);
  if (ready_ != 0) charge_refused(settled_, idle);
  issue_time_ += idle;
  due_ >>= std::min<Cycle>(idle, kLongestStall);
  settled_ = now;
}

/// The warps whose stall counts end now become ready, unless something else stops them.
[[gnu::always_inline]] inline void SubPartition::end_stall_counts(Cycle now) {
  const WarpSet ended = std::exchange(wheel_[issue_time_ % kWheel], 0);
  timed_ &= ~ended;
  ready_ |= ended;
  if (const WarpSet unsure = (ended & to_examine_) | woken_; unsure != 0) examine(unsure, now);
}

[[gnu::always_inline]] inline void SubPartition::look_at_queues(Cycle now) {
  if (((ready_ & waiters_.of_any_queue()) | refused_.all()) == 0) return;
  refused_ = refused_by_queues(now);
  scheduler_.set_aside(refused_.all());
}

[[gnu::always_inline]] inline void SubPartition::issue_among(WarpSet eligible, Cycle now) {
  const int slot = scheduler_.choose(shares_pipes_ ? suited_to_shared_pipes(eligible) : eligible, now);
  issue(slot, now, true);
  const WarpSet issued = paired_ != 0 || any_warps_ ? issue_more(slot, now) : WarpSet{1} << slot;
  if (shares_pipes_) see_shared_pipes(now);
  ++sm_.counts.issue_cycles;
  sm_.counts.stalls[static_cast<int>(Stall::selected)] += std::popcount(issued);
  charge(eligible & ~issued, Stall::not_selected, now, 1);
}

/// With no warp ready, the next cycle to run is the one in which a stall count ends or a queue opens.
[[gnu::always_inline]] inline void SubPartition::advance_issue_time(Cycle now) {
  issue_time_ += 1;
  due_ >>= 1;
  settled_ = next_cycle_ = now + 1;
  if ((ready_ & ~refused_.all()) != 0) return;
  next_cycle_ = std::min(due_ == 0 ? kNever : settled_ + std::countr_zero(due_), refused_.until);
}

/// `alone` is false for all but the first instruction of a cycle.
[[gnu::always_inline]] inline void SubPartition::issue(int slot, Cycle now, bool alone) {
  Warp& warp = warps_[slot];
  const Op& op = *warp.op;
  const WarpSet bit = WarpSet{1} << slot;
  ready_ &= ~bit;
  waiters_.remove(op, bit);
  scheduler_.issued(slot, op.yield, now);
  ++sm_.counts.issued;

  IssueEvent event;
  if (op.role == Role::math) dispatch(op, slot, alone, event);
  if (!op.plain) event.executed = take_effect(warp, now);
  if (op.role != Role::math && event.executed) count_in_pipe(op.counted_pipe, op.passage.interval, event);
  if (observer_ != nullptr) report(event, warp, (paired_ & bit) != 0, now);

  int stall = event.executed ? op.stall : 1;
  const bool next_is_at_hand = op.plain && warp.op != warp.step_last && op.line == (&op + 1)->line;
  if (next_is_at_hand) {
    ++warp.op;
    line_up(warp, bit, false);
  } else {
    stall = advance(warp, bit, stall, now);
  }

  // A yield bars the warp from the next real cycle, which may be one in which dispatch is held up anyway.
  const int gap =
      stall + (int{op.yield} & int{stall == 1} & int{registers_.dispatch_stall_before(issue_time_ + 1) == 0});
  paired_ = op.dual && gap == 1 && !warp.leaving ? bit : 0;
  timed_ |= bit;
  wheel_[(issue_time_ + gap) % kWheel] |= bit;
  due_ |= std::uint64_t{1} << gap;
}

/// A fixed-latency instruction takes its pipe and reads its registers.
[[gnu::always_inline]] inline void SubPartition::dispatch(const Op& op, int slot, bool alone, IssueEvent& event) {
  const bool last_in_cycle = !op.dual && !any_warps_ && !shares_pipes_;
  const int choice = pipes_.take(op.claim, issue_time_, issue_time_ + (last_in_cycle ? 1 : 0));
  count_in_pipe(op.claim.pipes[choice], op.claim.cycles[choice] * op.registers.dispatches, event);
  const auto [delay, reuse_hits] = registers_.dispatch(op.registers, slot, issue_time_, alone);
  if (delay > 0) due_ |= std::uint64_t{1} << registers_.stall_delay();
  event.port_delay = delay;
  event.reuse_hits = reuse_hits;
}

[[gnu::always_inline]] inline void SubPartition::count_in_pipe(int pipe, int cycles, IssueEvent& event) {
  PipeCounts& counts = sm_.counts.pipes[pipe];
  ++counts.instructions;
  counts.busy_cycles += cycles;
  event.pipe = pipe == kNoPipe ? -1 : pipe;
  event.pipe_cycles = cycles;
}

/// The rest of a cycle with more than one issue. Returns the warps that have issued in it.
WarpSet SubPartition::issue_more(int first, Cycle now) {
  WarpSet issued = WarpSet{1} << first;
  for (int slot = first, width = 1;; issue(slot, now, false)) {
    const bool has_room = (width < issue_width_ || any_warps_) && width < kMostWarpSlots;
    if (paired_ != 0 && has_room && can_follow(warps_[slot], now) &&
        (pipes_.throttled(waiters_, issue_time_) & paired_) == 0) {
      timed_ &= ~paired_;
      wheel_[(issue_time_ + 1) % kWheel] &= ~paired_;
      ++width;
      continue;
    }
    paired_ = 0;
    const WarpSet others =
        any_warps_ ? ready_ & ~pipes_.throttled(waiters_, issue_time_) & ~refused_by_queues(now).all() : 0;
    if (others == 0) return issued;
    slot = scheduler_.choose(others, now);
    issued |= WarpSet{1} << slot;
    width = 1;
  }
}

[[gnu::always_inline]] inline void SubPartition::charge(WarpSet warps, Stall reason, Cycle begin, Cycle cycles) {
  sm_.counts.stalls[static_cast<int>(reason)] += std::popcount(warps) * cycles;
  if (observer_ != nullptr) report(warps, reason, begin, begin + cycles);
}

[[gnu::always_inline]] inline void SubPartition::charge_refused(Cycle begin, Cycle cycles) {
  if (refused_.all() == 0) return;
  charge(refused_.mio, Stall::mio_throttle, begin, cycles);
  charge(refused_.lg, Stall::lg_throttle, begin, cycles);
}

void SubPartition::settle(Cycle now) {
  charge_idle_cycles(now);
  for_each_bit(parked_, [&](int slot) { charge_parked(warps_[slot], now); });
  for_each_bit(timed_ | ready_ | parked_,
               [&](int slot) { sm_.counts.warp_cycles += now - std::exchange(warps_[slot].counted_until, now); });
}

}  // namespace smsp
