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
      pipes_(commons.jobs),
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

template <bool kOrdinary>
[[gnu::always_inline]] inline void SubPartition::charge_refused(Cycle begin, Cycle cycles) {
  charge<kOrdinary>(refused_.mio, Stall::mio_throttle, begin, cycles);
  charge<kOrdinary>(refused_.lg, Stall::lg_throttle, begin, cycles);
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
  if (idle <= 0) [[likely]]
    return;
  report_wait<kOrdinary>(timed_, settled_, idle);
  if (ready_ != 0) charge_refused<kOrdinary>(settled_, idle);
  clock_ += idle;
  due_ >>= std::min<Cycle>(idle, kLongestStall);
  settled_ = now;
}

[[gnu::always_inline]] inline void SubPartition::wake(Cycle now) {
  const WarpSet woken = std::exchange(wheel_[clock_ % kWheel], 0);
  timed_ ^= woken;
  ready_ |= woken;
  if (const WarpSet doubtful = (woken & doubtful_) | roused_; doubtful != 0) [[unlikely]]
    examine(doubtful, now);
}

template <bool kOrdinary>
[[gnu::always_inline]] inline void SubPartition::issue(int slot, Cycle now, bool alone) {
  Warp& warp = warps_[slot];
  const Op& op = *warp.op;
  const WarpSet bit = WarpSet{1} << slot;
  ready_ &= ~bit;
  timed_ |= bit;
  waiters_.toggle(op, bit);
  scheduler_.issued(slot, op.yield, now);
  ++commons_.counts.issued;

  IssueEvent event;
  const auto count = [&](int pipe, int cycles) {
    PipeCounts& counts = commons_.counts.pipes[pipe];
    ++counts.instructions;
    counts.busy_cycles += cycles;
    event.pipe = pipe == kNoPipe ? -1 : pipe;
    event.pipe_cycles = cycles;
  };
  if (op.role == Role::math) [[likely]] {
    const int choice = pipes_.take(op.claim, clock_, clock_ + (kOrdinary ? 1 : 0));
    count(op.claim.pipes[choice], op.claim.cycles[choice] * op.registers.dispatches);
    const RegisterPorts::Dispatch dispatch = registers_.dispatch(op.registers, slot, clock_, alone);
    if (dispatch.delay > 0) due_ |= std::uint64_t{1} << registers_.freeze_after();
    event.port_delay = dispatch.delay;
    event.reuse_hits = dispatch.reuse_hits;
  }
  if (!op.plain) {
    event.executed = take_effect(warp, slot, now);
    if (op.role != Role::math && event.executed) count(op.counted_pipe, op.passage.interval);
  }
  if (!kOrdinary && observer_ != nullptr) report(event, warp, (paired_ & bit) != 0, now);

  int stall = event.executed ? op.stall : 1;
  if (op.plain && warp.op != warp.step_last && op.line == (&op + 1)->line) [[likely]] {
    ++warp.op;
    line_up(warp, bit, false);
  } else {
    stall = advance(warp, bit, stall, now);
  }

  // A yield bars the warp from the next real cycle, which may be a frozen one.
  const int gap = stall + (int{op.yield} & int{stall == 1} & int{registers_.freeze_before(clock_ + 1) == 0});
  if (!kOrdinary) paired_ = op.dual && gap == 1 && !warp.leaving ? bit : 0;
  commons_.counts.stalls[static_cast<int>(Stall::wait)] += gap - 1;
  wheel_[(clock_ + gap) % kWheel] |= bit;
  due_ |= std::uint64_t{1} << gap;
}

/// The rest of a cycle with more than one issue. Returns the warps that have issued in it.
WarpSet SubPartition::issue_more(int first, Cycle now) {
  WarpSet issued = WarpSet{1} << first;
  for (int slot = first, width = 1;;) {
    const Warp& warp = warps_[slot];
    const bool has_room = (width < issue_width_ || any_warps_) && width < kMostWarpSlots;
    if (paired_ != 0 && has_room && can_follow(warp, now) && (pipes_.throttled(waiters_, clock_) & paired_) == 0) {
      timed_ &= ~paired_;
      wheel_[(clock_ + 1) % kWheel] &= ~paired_;
      issue<false>(slot, now, false);
      ++width;
      continue;
    }
    paired_ = 0;
    const WarpSet others =
        any_warps_ ? ready_ & ~pipes_.throttled(waiters_, clock_) & ~refused_by_queues(now).all() : 0;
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
  const WarpSet throttled = ready_ & pipes_.throttled(waiters_, clock_);
  WarpSet refused = 0;
  if (((ready_ & waiters_.of_any_queue()) | refused_.all()) != 0) [[unlikely]] {
    refused_ = refused_by_queues(now);
    refused = refused_.all();
    scheduler_.set_aside(refused);
    charge_refused<kOrdinary>(now, std::max(registers_.freeze_before(clock_), 1));
  }
  if (const int cycles = registers_.take_freeze(clock_); cycles > 0) [[unlikely]]
    return freeze<kOrdinary>(cycles, throttled, now);

  const WarpSet eligible = ready_ & ~throttled & ~refused;
  report_wait<kOrdinary>(timed_, now, 1);
  charge<kOrdinary>(throttled, Stall::math_pipe_throttle, now, 1);
  if (eligible != 0) [[likely]] {
    const int slot = scheduler_.choose(shares_pipes ? suited_to_shared_pipes(eligible) : eligible, now);
    ++commons_.counts.issue_cycles;
    if (kOrdinary) {
      ++commons_.counts.stalls[static_cast<int>(Stall::selected)];
      commons_.counts.stalls[static_cast<int>(Stall::not_selected)] += std::popcount(eligible) - 1;
      issue<true>(slot, now, true);
    } else {
      issue<false>(slot, now, true);
      const WarpSet issued = paired_ != 0 || any_warps_ ? issue_more(slot, now) : WarpSet{1} << slot;
      if (shares_pipes) see_shared_pipes(now);
      commons_.counts.stalls[static_cast<int>(Stall::selected)] += std::popcount(issued);
      charge<false>(eligible & ~issued, Stall::not_selected, now, 1);
    }
  }

  ++clock_;
  due_ >>= 1;
  settled_ = now + 1;
  next_cycle_ = settled_;
  if ((ready_ & ~refused_.all()) != 0) return;
  next_cycle_ = std::min(due_ == 0 ? kNever : settled_ + std::countr_zero(due_), refused_.until);
}

Cycle SubPartition::cycle(std::span<SubPartition> all, Cycle now) {
  Cycle next = kNever;
  if (all.front().ordinary_) [[likely]] {
    for (SubPartition& each : all) {
      if (each.next_cycle_ == now) [[likely]]
        each.run_cycle<true>(now);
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
