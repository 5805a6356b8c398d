// Math pipes that several sub-partitions share, as on Kepler.
#include "timing/sm/sub_partition/sub_partition.hpp"

namespace smsp {

/// A pipe that several sub-partitions share is as busy for each as any of them has made it.
void SubPartition::see_shared_pipes(Cycle now) {
  for_each_bit(sm_.shared_math_pipes, [&](int pipe) {
    Cycle& free = sm_.units.free_at(pipe, index_);
    const Cycle own = pipes_.free_at(pipe) - issue_time_ + now;
    if (own > std::max(free, now)) sm_.move_to_back(index_);
    free = std::max(free, own);
    pipes_.hold(pipe, issue_time_ + (free - now));
  });
}

/// The eligible warps that make most of a shared pipe: pairs that need it while it is free, and others while it is not.
/// This is a guess. Without it two schedulers fall into step, and stay below the FP32 rate published for Kepler.
WarpSet SubPartition::suited_to_shared_pipes(WarpSet eligible) const {
  WarpSet whole = 0;
  WarpSet split = 0;
  for_each_bit(eligible, [&](int slot) {
    const Op* const op = warps_[slot].op;
    if (!op->dual || op == warps_[slot].step_last) return;
    const auto [own, spare] = op[1].claim.pipes;
    if (own != op->claim.pipes[0] || (sm_.shared_math_pipes >> spare & 1) == 0) return;
    (pipes_.free_at(spare) > issue_time_ ? split : whole) |= WarpSet{1} << slot;
  });
  if (whole != 0) return whole;
  return split == eligible ? eligible : eligible & ~split;
}

}  // namespace smsp
