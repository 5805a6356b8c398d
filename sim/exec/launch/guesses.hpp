// Decides the branches whose condition is not known.
#pragma once

#include "exec/launch/execution.hpp"
#include "exec/launch/loop_progress.hpp"

namespace smsp::exec {

inline constexpr std::uint64_t kForEver = ~std::uint64_t{0};

/// One warp's history of guesses. All lanes with an unknown condition go the same way, except at a comparison of a
/// loaded number with a threshold, which half of them pass.
class Guesses {
 public:
  /// `seed` sets apart the warps that take a branch in some share of its executions.
  Guesses(const Plan& plan, Word seed) : counts_(plan.counters), progress_(plan), seed_(seed) {}

  /// Which of the lanes `unknown` take the fork.
  LaneMask decide(Execution& execution, const StepEnd& stop, const Truth& truth, LaneMask unknown,
                  std::size_t call_depth);

  /// Counts a jump through a table, and says by how many cases to shift it so that it cannot loop for ever.
  Word case_shift(const StepEnd& stop);

  /// A known condition keeps the warp in its loop.
  void stays_at(const Plan& plan, const StepEnd& exit, const Registers& registers, int lane) {
    progress_.stays_at(plan, exit, registers, lane);
  }
  void leaves(const Plan& plan, int loop) {
    progress_.leaves(loop);
    if (!running_.empty()) restart(plan, loop);
  }

  /// Returns for how many more periods the guesses will repeat those of the period since `earlier`.
  [[nodiscard]] std::uint64_t periods_alike(const Plan& plan, const Guesses& earlier) const;
  void extrapolate(const Guesses& earlier, std::uint64_t times);

  bool operator==(const Guesses&) const = default;

 private:
  bool decide_for_all(Execution& execution, const StepEnd& stop, const Truth& truth, LaneMask unknown,
                      std::size_t call_depth);
  [[nodiscard]] bool tries_other_way(const StepEnd& stop) const;
  bool decide_loop(Execution& execution, const StepEnd& stop);
  void restart(const Plan& plan, int loop);

  std::vector<std::uint64_t> counts_;   ///< by fork
  std::vector<std::uint32_t> running_;  ///< the stops of the loop exits that are counting trips
  LoopProgress progress_;
  Word seed_;
};

}  // namespace smsp::exec
