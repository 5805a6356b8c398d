// The throttles of a sub-partition's fixed-latency pipes. They run on its own clock, which stands still in a freeze.
#pragma once

#include <algorithm>
#include <array>

#include "model/warp.hpp"

namespace smsp {

class MathPipes {
 public:
  /// Adds a warp to those whose next instruction has this claim, or takes it off.
  void toggle_waiter(const PipeClaim& claim, WarpSet warp) {
    for (const int pipe : claim.pipes) waiters_[claim.either ? 1 : 0][pipe] ^= warp;
  }

  /// The waiters that no pipe would take.
  [[gnu::always_inline]] WarpSet throttled(Cycle clock) {
    const auto& needing = waiters_[0];
    const auto& choosing = waiters_[1];
    const WarpSet last_is_busy = -static_cast<WarpSet>(free_[last_] > clock);
    WarpSet throttled = needing[last_] & last_is_busy;
    WarpSet refused_once = choosing[last_] & last_is_busy;
    for_each_bit(others_, [&](int pipe) {
      if (free_[pipe] <= clock || pipe == last_) {
        others_ ^= 1U << pipe;
      } else {
        throttled |= needing[pipe] | (choosing[pipe] & refused_once);
        refused_once |= choosing[pipe];
      }
    });
    return throttled;
  }

  /// Returns which of the claim's two pipes it took. Nobody asks again before `next_look`.
  [[gnu::always_inline]] int take(const PipeClaim& claim, Cycle clock, Cycle next_look) {
    others_ |= static_cast<std::uint32_t>(free_[last_] > next_look) << last_;
    const int choice = static_cast<int>(claim.either) & static_cast<int>(free_[claim.pipes[0]] > clock);
    last_ = claim.pipes[choice];
    free_[last_] = clock + claim.cycles[choice];
    if (claim.blocked != kNoPipe) hold(claim.blocked, clock + claim.blocked_cycles);
    return choice;
  }

  void hold(int pipe, Cycle until) {
    free_[pipe] = std::max(free_[pipe], until);
    others_ |= 1U << pipe;
  }

  [[nodiscard]] Cycle free_at(int pipe) const { return free_[pipe]; }

  void describe(Description& on_own_clock) const {
    for (int pipe = 0; pipe < kMostPipes; ++pipe) on_own_clock.time(free_[pipe]);
  }

 private:
  int last_ = kNoPipe;        ///< the pipe that was taken last, and mostly the only busy one
  std::uint32_t others_ = 0;  ///< those that may be busy too
  std::array<Cycle, kMostPipes + 1> free_{};
  /// The warps that need each pipe, and those that could also use another.
  std::array<std::array<WarpSet, kMostPipes + 1>, 2> waiters_{};
};

}  // namespace smsp
