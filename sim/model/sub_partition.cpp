#include "model/sub_partition.hpp"

#include <utility>

namespace smsp {

SubPartition::SubPartition(Commons& commons, int index)
    : commons_(commons),
      observer_(commons.observer),
      index_(index),
      issue_width_(commons.arch.issue_width),
      any_warps_(commons.arch.unlimited.issue),
      ordinary_(observer_ == nullptr && issue_width_ == 1 && !any_warps_ && commons.shared_math_pipes == 0),
      scheduler_(commons.arch),
      registers_(commons.arch, commons.jobs),
      write_back_(commons.arch, commons.alarms, commons.result_bus),
      l0_(commons.arch, commons.instruction_caches, commons.placements.back().first_line),
      warps_(commons.arch.capacity.warps / commons.arch.sub_partitions) {
  for (std::size_t job = 0; job < commons.jobs.size(); ++job) {
    const std::uint32_t first = commons.placements[job].first_line;
    if (!commons.jobs[job].launched) l0_.warm(first, commons.placements[job + 1].first_line - first);
  }
}

template <bool kOrdinary>
[[gnu::always_inline]] inline void SubPartition::charge(WarpSet warps, Stall reason, Cycle begin, Cycle cycles) {
  commons_.counts.stalls[static_cast<int>(reason)] += std::popcount(warps) * cycles;
  if (!kOrdinary && observer_ != nullptr) report(warps, reason, begin, begin + cycles);
}

/// `issue` has counted these cycles in advance, all but the frozen ones.
template <bool kOrdinary>
[[gnu::always_inline]] inline void SubPartition::report_wait(WarpSet warps, Cycle begin, Cycle cycles) const {
  if (!kOrdinary && observer_ != nullptr) report(warps, Stall::wait, begin, begin + cycles);
}

/// Nothing has changed since the last cycle that was looked at.
template <bool kOrdinary>
[[gnu::always_inline]] inline void SubPartition::pass_idle(Cycle now) {
  const Cycle idle = now - settled_;
  if (idle <= 0) return;
  report_wait<kOrdinary>(timed_, settled_, idle);
  if (ready_ != 0) {
    charge<kOrdinary>(refused_.mio, Stall::mio_throttle, settled_, idle);
    charge<kOrdinary>(refused_.lg, Stall::lg_throttle, settled_, idle);
  }
  clock_ += idle;
  due_ >>= std::min<Cycle>(idle, kLongestStall);
  settled_ = now;
}

[[gnu::always_inline]] inline void SubPartition::wake(Cycle now) {
  const WarpSet woken = std::exchange(wheel_[clock_ % kWheel], 0);
  timed_ ^= woken;
  ready_ |= woken;
  if (const WarpSet doubtful = (woken & doubtful_) | roused_; doubtful != 0) examine(doubtful, now);
}

[[gnu::always_inline]] inline void SubPartition::advance(Warp& warp, Cycle now) {
  if (warp.op == warp.step_last) return end_step(warp, now);
  ++warp.op;
  if (warp.op->line == warp.line) return;
  warp.line = warp.op->line;
  warp.free_at = std::max(l0_.enter(warp.first_line + warp.line, now, true), warp.next_line_at);
}

template <bool kOrdinary>
[[gnu::always_inline]] inline void SubPartition::issue(int slot, Cycle now, bool alone) {
  Warp& warp = warps_[slot];
  const Op& op = *warp.op;
  const WarpSet bit = WarpSet{1} << slot;
  ready_ &= ~bit;
  pipes_.toggle_waiter(op.claim, bit);
  scheduler_.issued(slot, op.yield, now);
  ++commons_.counts.issued;

  IssueEvent event{.pipe = op.counted_pipe, .pipe_cycles = op.passage.interval};
  if (op.role == Role::math) [[likely]] {
    const int choice = pipes_.take(op.claim, clock_, clock_ + (kOrdinary ? 1 : 0));
    const RegisterPorts::Dispatch dispatch = registers_.dispatch(op.registers, slot, clock_, alone);
    due_ |= static_cast<std::uint64_t>(dispatch.delay > 0) << registers_.freeze_after();
    event = {.pipe = op.claim.pipes[choice],
             .pipe_cycles = op.claim.cycles[choice] * op.registers.dispatches,
             .port_delay = dispatch.delay,
             .reuse_hits = dispatch.reuse_hits};
  }
  const bool done = op.plain || take_effect(warp, slot, now);
  if (done) [[likely]] {
    PipeCounts& pipe = commons_.counts.pipes[event.pipe];
    ++pipe.instructions;
    pipe.busy_cycles += event.pipe_cycles;
  }
  if (!kOrdinary && observer_ != nullptr) {
    event.warp = warp.id;
    event.op = warp.position();
    event.cycle = now + commons_.skipped;
    event.executed = done;
    event.paired = (paired_ & bit) != 0;
    if (event.pipe == kNoPipe || !done) event.pipe = -1;
    if (warp.op == warp.step_last) event.step = &warp.step;
    warp.previous = static_cast<int>(event.op);
    observer_->issued(event);
  }
  warp.stall = done ? op.stall : 1;
  if (done) [[likely]] {
    advance(warp, now);
    line_up(*warp.op, bit);
  }
  const Op& next = *warp.op;
  const int doubts = static_cast<int>(warp.free_at > now) | (next.wait_mask & warp.scoreboard.raised) |
                     static_cast<int>(warp.restrained) | static_cast<int>(next.asks);
  doubtful_ = (doubtful_ & ~bit) | (doubts != 0 ? bit : 0);

  // A yield bars the warp from the next real cycle, which may be a frozen one.
  const int gap = std::max<int>(
      warp.stall, 1 + (static_cast<int>(op.yield) & static_cast<int>(registers_.freeze_before(clock_ + 1) == 0)));
  if (!kOrdinary) paired_ = op.dual && gap == 1 && !warp.leaving ? bit : 0;
  commons_.counts.stalls[static_cast<int>(Stall::wait)] += gap - 1;
  timed_ |= bit;
  wheel_[(clock_ + gap) % kWheel] |= bit;
  due_ |= std::uint64_t{1} << gap;
}

/// The rest of a cycle with more than one issue. Returns the warps that have issued in it.
WarpSet SubPartition::issue_more(int first, Cycle now) {
  WarpSet issued = WarpSet{1} << first;
  for (int slot = first, width = 1;;) {
    const Warp& warp = warps_[slot];
    const bool has_room = (width < issue_width_ || any_warps_) && width < kMostWarpSlots;
    if (paired_ != 0 && has_room && can_follow(warp, now) && (pipes_.throttled(clock_) & paired_) == 0) {
      timed_ &= ~paired_;
      wheel_[(clock_ + 1) % kWheel] &= ~paired_;
      issue<false>(slot, now, false);
      ++width;
      continue;
    }
    paired_ = 0;
    const WarpSet others = any_warps_ ? ready_ & ~pipes_.throttled(clock_) & ~refused_by_queues(now).all() : 0;
    if (others == 0) return issued;
    slot = scheduler_.choose(others, now);
    issued |= WarpSet{1} << slot;
    width = 1;
    issue<false>(slot, now, false);
  }
}

template <bool kOrdinary>
void SubPartition::freeze(int cycles, WarpSet throttled, Cycle now) {
  charge<kOrdinary>(throttled, Stall::math_pipe_throttle, now, cycles);
  charge<kOrdinary>(refused_.mio, Stall::mio_throttle, now, cycles);
  charge<kOrdinary>(refused_.lg, Stall::lg_throttle, now, cycles);
  charge<kOrdinary>(timed_, Stall::wait, now, cycles);
  charge<kOrdinary>(ready_ & ~throttled & ~refused_.all(), Stall::dispatch_stall, now, cycles);
  settled_ = next_cycle_ = now + cycles;
}

template <bool kOrdinary>
[[gnu::always_inline]] inline void SubPartition::run_cycle(Cycle now) {
  const bool shares_pipes = !kOrdinary && commons_.shared_math_pipes != 0;
  pass_idle<kOrdinary>(now);
  wake(now);
  if (shares_pipes) see_shared_pipes(now);
  const WarpSet throttled = ready_ & pipes_.throttled(clock_);
  if (((ready_ & queued_) | refused_.all()) != 0) {
    refused_ = refused_by_queues(now);
    scheduler_.set_aside(refused_.all());
  }
  const WarpSet refused = refused_.all();
  if (const int cycles = registers_.take_freeze(clock_); cycles > 0) return freeze<kOrdinary>(cycles, throttled, now);

  const WarpSet waiting = timed_;
  const WarpSet eligible = ready_ & ~throttled & ~refused;
  WarpSet issued = 0;
  if (eligible != 0) {
    const int slot = scheduler_.choose(shares_pipes ? suited_to_shared_pipes(eligible) : eligible, now);
    issue<kOrdinary>(slot, now, true);
    issued = !kOrdinary && (paired_ != 0 || any_warps_) ? issue_more(slot, now) : WarpSet{1} << slot;
    if (shares_pipes) see_shared_pipes(now);
    ++commons_.counts.issue_cycles;
    commons_.counts.stalls[static_cast<int>(Stall::selected)] += kOrdinary ? 1 : std::popcount(issued);
  }
  report_wait<kOrdinary>(waiting, now, 1);
  charge<kOrdinary>(throttled, Stall::math_pipe_throttle, now, 1);
  charge<kOrdinary>(eligible & ~issued, Stall::not_selected, now, 1);
  if (refused != 0) {
    charge<kOrdinary>(refused_.mio, Stall::mio_throttle, now, 1);
    charge<kOrdinary>(refused_.lg, Stall::lg_throttle, now, 1);
  }

  ++clock_;
  due_ >>= 1;
  settled_ = now + 1;
  next_cycle_ = settled_;
  if ((ready_ & ~refused) != 0) return;
  next_cycle_ = std::min(due_ == 0 ? kNever : settled_ + std::countr_zero(due_), refused_.until);
}

Cycle SubPartition::cycle(std::span<SubPartition> all, Cycle now) {
  Cycle next = kNever;
  if (all.front().ordinary_) [[likely]] {
    for (SubPartition& each : all) {
      if (each.next_cycle_ == now) each.run_cycle<true>(now);
      next = std::min(next, each.next_cycle_);
    }
    return next;
  }
  const auto turns = all.front().commons_.turns;  // a copy, since they change on the way
  for (const int index : std::span(turns).first(all.size())) {
    if (all[index].next_cycle_ == now) all[index].run_cycle<false>(now);
    next = std::min(next, all[index].next_cycle_);
  }
  return next;
}

void SubPartition::settle(Cycle now) {
  pass_idle<false>(now);
  for_each_bit(parked_, [&](int slot) { charge_parked(warps_[slot], now); });
  for_each_bit(timed_ | ready_ | parked_,
               [&](int slot) { commons_.counts.warp_cycles += now - std::exchange(warps_[slot].counted_until, now); });
}

}  // namespace smsp
