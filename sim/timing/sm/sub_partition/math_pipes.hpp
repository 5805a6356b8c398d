// When each of a sub-partition's fixed-latency pipes can take its next instruction.
#pragma once

#include <algorithm>
#include <array>

#include "timing/sm/base/job.hpp"
#include "timing/sm/sub_partition/waiters.hpp"

namespace smsp {

class MathPipes {
 public:
  explicit MathPipes(std::span<const Job> jobs) {
    for (const Job& job : jobs) {
      for (const Op& op : job.ops) claimed_ |= 1U << op.claim.pipes[0] | 1U << op.claim.pipes[1];
    }
    claimed_ &= ~(1U << kNoPipe);
  }

  /// The waiters that no pipe would take.
  [[gnu::always_inline]] WarpSet throttled(const Waiters& waiters, IssueTime issue_time) {
    const WarpSet last_is_busy = -static_cast<WarpSet>(free_[last_] > issue_time);
    WarpSet throttled = waiters.needing(last_) & last_is_busy;
    if (others_ == 0) return throttled;
    WarpSet refused_once = waiters.choosing(last_) & last_is_busy;
    others_ &= ~(1U << last_);
    for_each_bit(others_, [&](int pipe) {
      if (free_[pipe] <= issue_time) {
        others_ ^= 1U << pipe;
      } else {
        throttled |= waiters.needing(pipe) | (waiters.choosing(pipe) & refused_once);
        refused_once |= waiters.choosing(pipe);
      }
    });
    return throttled;
  }

  /// Returns which of the claim's two pipes it took. Nobody asks again before `next_look`.
  [[gnu::always_inline]] int take(const PipeClaim& claim, IssueTime issue_time, IssueTime next_look) {
    if (free_[last_] > next_look) others_ |= 1U << last_;
    const int choice = static_cast<int>(claim.either) & static_cast<int>(free_[claim.pipes[0]] > issue_time);
    last_ = claim.pipes[choice];
    free_[last_] = issue_time + claim.cycles[choice];
    if ((claimed_ >> claim.blocked & 1) != 0) hold(claim.blocked, issue_time + claim.blocked_cycles);
    return choice;
  }

  void hold(int pipe, IssueTime until) {
    free_[pipe] = std::max(free_[pipe], until);
    others_ |= 1U << pipe;
  }

  [[nodiscard]] IssueTime free_at(int pipe) const { return free_[pipe]; }

  void describe(Description& state, IssueTime issue_time) const {
    for (int pipe = 0; pipe < kMostPipes; ++pipe) state.value(std::max<Cycle>(free_[pipe] - issue_time, 0));
  }

 private:
  std::uint32_t claimed_ = 0;   ///< by some instruction: it matters to nobody if another pipe is blocked
  std::size_t last_ = kNoPipe;  ///< the pipe that was taken last, and mostly the only busy one
  std::uint32_t others_ = 0;    ///< those that may be busy too
  std::array<IssueTime, kMostPipes + 1> free_{};
};

}  // namespace smsp
