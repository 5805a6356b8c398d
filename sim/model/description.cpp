// A sub-partition's state, relative to now, for the search for a steady state.
#include "model/sub_partition.hpp"

namespace smsp {
namespace {

void describe_step(const Step& step, Description& state) {
  const Step::Details& details = step.details;
  for (const std::int64_t word : std::initializer_list<std::int64_t>{
           step.first, step.last, details.lanes, static_cast<int>(details.flow), static_cast<int>(details.signal),
           static_cast<int>(details.in_shared_window), details.level ? static_cast<int>(*details.level) : -1,
           details.line_count, details.ideal_wavefronts, details.wavefronts, details.barrier, details.count,
           details.bytes}) {
    state.value(word);
  }
  for (const LineAccess line : step.touched()) state.value(std::bit_cast<std::int64_t>(line));
}

void describe_warp(const Warp& warp, bool parked, Description& state) {
  state.value(warp.position());
  state.value(warp.previous);
  for (const Cycle time : {warp.free_at, warp.resolved_at, warp.next_line_at}) state.time(time);
  for (const bool flag : {warp.restrained, warp.leaving, warp.left, warp.reissue, warp.in_memory}) {
    state.value(static_cast<int>(flag));
  }
  state.value(static_cast<int>(warp.absence));
  state.value(warp.hold ? static_cast<int>(warp.hold->reason) : -1);
  state.value(warp.bound.counter << 16 | warp.bound.most << 8 | warp.bound.cleared);
  state.value(warp.scoreboard.long_ones);
  for (const std::uint32_t count : warp.scoreboard.counts) state.value(count);
  for_each_bit(warp.scoreboard.raised, [&](int counter) { state.value(warp.scoreboard.producers[counter]); });
  if (parked) {
    const Parking& parking = warp.parking;
    for (const int word :
         {static_cast<int>(parking.reason), static_cast<int>(parking.until), parking.producer, parking.counter}) {
      state.value(word);
    }
  }
  describe_step(warp.step, state);
}

}  // namespace

std::uint64_t SubPartition::signature(Cycle now) {
  constexpr std::uint64_t kMix = 0x9e3779b97f4a7c15;
  std::uint64_t hash = (next_cycle_ == kNever ? 0 : next_cycle_ - now) ^ std::uint64_t{ready_} << 8;
  hash = hash * kMix + (std::uint64_t{timed_} << 32 | parked_);
  for_each_bit(timed_ | ready_ | parked_, [&](int slot) { hash = hash * kMix + warps_[slot].position(); });
  return hash * kMix + (may_have_to_choose() ? scheduler_.signature(now) : 0);
}

void SubPartition::describe(Description& state) {
  for (const WarpSet set : {timed_, ready_, parked_, roused_, refused_.mio, refused_.lg}) state.value(set);
  state.time(settled_);
  state.value(next_cycle_ == kNever ? -1 : next_cycle_ - state.now);
  for (std::uint64_t ahead = 0; ahead < kWheel; ++ahead) state.value(wheel_[(clock_ + ahead) % kWheel]);
  for_each_bit(timed_ | ready_ | parked_,
               [&](int slot) { describe_warp(warps_[slot], (parked_ >> slot & 1) != 0, state); });
  Description on_own_clock{state.words, clock_};
  if (may_have_to_choose()) scheduler_.describe(state);
  pipes_.describe(on_own_clock);
  registers_.describe(state, clock_);
  write_back_.describe(state);
  l0_.describe(state);
}

}  // namespace smsp
