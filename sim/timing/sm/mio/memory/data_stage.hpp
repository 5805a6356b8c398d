// The banks of shared memory and L1. They pass one wavefront in each cycle, but two wavefronts of one warp have to be
// `warp_interval` cycles apart. So the stage acts as that many slower lanes, each of which serves one access at a time.
#pragma once

#include <vector>

#include "arch/arch.hpp"
#include "timing/sm/mio/agenda.hpp"

namespace smsp::mio {

class DataStage {
 public:
  DataStage(int warp_interval, int wavefront_cycles)
      : lanes_(warp_interval), wavefront_cycles_(wavefront_cycles), pace_(warp_interval * wavefront_cycles) {}

  [[nodiscard]] Cycle duration(int wavefronts) const { return Cycle{pace_} * wavefronts; }

  /// Returns when the access ends. It takes the lane that has been free for the shortest time, to leave no gap.
  Cycle pass(int wavefronts, Cycle ready) {
    if (wavefronts == 0) return ready;
    Cycle* best = lanes_.data();
    for (Cycle& lane : lanes_) {
      if (*best > ready ? lane < *best : lane <= ready && lane > *best) best = &lane;
    }
    busy_cycles += wavefront_cycles_ * wavefronts;
    return *best = std::max(*best, ready) + Cycle{pace_} * wavefronts;
  }

  /// The tensor cores' reads go before all else.
  void preempt(int wavefronts, Cycle now) {
    busy_cycles += wavefronts;
    for (Cycle& lane : lanes_) lane = std::max(lane, now) + wavefronts;
  }

  void describe(Description& state) const { state.times_in_any_order(lanes_); }

  std::uint64_t busy_cycles = 0;

 private:
  std::vector<Cycle> lanes_;
  int wavefront_cycles_;
  int pace_;
};

}  // namespace smsp::mio
