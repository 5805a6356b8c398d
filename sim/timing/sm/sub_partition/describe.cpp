// A sub-partition's state, relative to now, for the search for a steady state.
#include "timing/sm/sub_partition/sub_partition.hpp"

namespace smsp {
namespace {

void describe_step(const Step& step, Description& state) {
  const auto& [first, last, details, lines] = step;
  state.values(first, last);
  state.details(details);
  for (const LineAccess line : step.touched()) state.value(std::bit_cast<std::int64_t>(line));
}

void describe_scoreboard(const Scoreboard& scoreboard, Description& state) {
  const auto& [raised, long_ones, counts, producers] = scoreboard;
  state.values(raised, long_ones);
  for (int counter = 0; counter < kScoreboardCounters; ++counter) {
    if (counts[counter] > 0) state.values(counts[counter], producers[counter]);
  }
}

void describe_warp(const Warp& warp, bool parked, Description& state) {
  // `step_last` and `line` follow from the step and the instruction, and `settle` has brought `counted_until` and the
  // parking's `since` to now. The others that are left out stay as they were when the warp started.
  const auto& [op, step_last, free_at, line, restrained, leaving, reissue, left, in_memory, scoreboard, absence,
               resolved_at, next_line_at, hold, bound, parking, ops, previous, slot, block_slot, seniority, first_line,
               first_constant, counted_until, id, path, period, step] = warp;
  state.values(op - ops, previous, restrained, leaving, reissue, left, in_memory, absence);
  for (const Cycle time : {free_at, resolved_at, next_line_at}) state.time(time);
  state.values(hold.has_value(), bound.counter, bound.most, bound.cleared);
  if (hold) state.values(hold->reason, hold->deferred);
  if (parked) state.values(parking.reason, parking.until, parking.producer, parking.counter);
  describe_scoreboard(scoreboard, state);
  describe_step(step, state);
}

}  // namespace

std::uint64_t SubPartition::signature(Cycle now) const {
  constexpr std::uint64_t kMix = 0x9e3779b97f4a7c15;
  std::uint64_t hash = (next_cycle_ == kNever ? 0 : next_cycle_ - now) ^ std::uint64_t{ready_} << 8;
  hash = hash * kMix + (std::uint64_t{timed_} << 32 | parked_);
  for_each_bit(timed_ | ready_ | parked_, [&](int slot) { hash = hash * kMix + warps_[slot].position(); });
  return hash * kMix + (may_have_to_choose() ? scheduler_.signature(now) : 0);
}

void SubPartition::describe(Description& state) const {
  // The first six never change, and `waiters` follows from the warps' instructions.
  const auto& [sm, observer, index, issue_width, any_warps, shares_pipes, issue_time, settled, next_cycle, timed, ready,
               parked, roused, to_examine, paired, due, wheel, waiters, refused, scheduler, pipes, registers,
               write_back, l0, fetch_port, all_warps] = *this;
  state.values(timed, ready, parked, roused, to_examine, paired, due, refused.mio, refused.lg);
  state.time(settled);
  state.time_or_never(next_cycle);
  state.time_or_never(refused.until);
  for (std::uint64_t ahead = 0; ahead < kWheel; ++ahead)
    state.value(wheel[(issue_time + static_cast<Cycle>(ahead)) % kWheel]);
  for (std::size_t slot = 0; slot < all_warps.size(); ++slot) {
    if (((timed | ready | parked) >> slot & 1) != 0) describe_warp(all_warps[slot], (parked >> slot & 1) != 0, state);
  }
  if ((timed | ready | parked) == 0 && sm.jobs_waiting == 0) return write_back.describe(state);
  if (may_have_to_choose()) scheduler.describe(state);
  pipes.describe(state, issue_time);
  registers.describe(state, issue_time);
  write_back.describe(state);
  l0.describe(state);
  fetch_port.describe(state);
}

}  // namespace smsp
