// Tells a loop that is on its way to a known end from one that only a guess keeps going.
//
// In `while (i < n) if (data[k++] > 5) ++i;` the exit is known, but a guess that the branch is never taken keeps `i`
// where it is. So a warp that has guessed watches the registers that each known exit tests. While they change, the loop
// is counted. Once they have stood still for some rounds, it is stuck, and the guesses in it have to change.
#pragma once

#include <vector>

#include "exec/launch/plan.hpp"

namespace smsp::exec {

class LoopProgress {
 public:
  explicit LoopProgress(const Plan& plan) : loops_(plan.kernel.graph.loops.size()), tested_(plan.counters) {}

  /// A known condition keeps the warp in the loop.
  void stays_at(const Plan& plan, const StepEnd& exit, const Registers& registers, int lane);
  /// The warp passes an exit that shows no change, or whose condition is unknown. Returns whether the loop is stuck.
  bool stands_still(const Plan& plan, int loop);
  void leaves(int loop);

  /// Whether a known exit is coming nearer.
  [[nodiscard]] bool is_counted(int loop) const { return loops_[loop].is_counted; }
  /// Rises with each round of a stuck loop, and stays once that loop moves again. It is 0 if none has been stuck.
  [[nodiscard]] Word attempt() const { return attempt_; }

  void extrapolate(const LoopProgress& earlier, std::uint64_t times);

  bool operator==(const LoopProgress&) const = default;

 private:
  struct Loop {
    int idle_exits = 0;  ///< passed since one last showed a change
    Word attempts = 0;
    bool is_counted = false;

    bool operator==(const Loop&) const = default;
  };

  std::vector<Loop> loops_;
  std::vector<Word> tested_;  ///< by fork: a weighted sum of its registers, so that it extrapolates as they do
  Word attempt_ = 0;
};

}  // namespace smsp::exec
