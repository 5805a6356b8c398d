// Lets a walk leap over the iterations of a loop that repeat the one before, addresses included.
#pragma once

#include <optional>
#include <utility>

#include "exec/launch/warp_executor.hpp"

namespace smsp::exec {

/// Watches one warp.
class LoopLeaps {
 public:
  explicit LoopLeaps(const Plan& plan);

  /// Call after each step, with the warp's work so far. Adds that of the iterations which it leaps over, and returns
  /// what trying has cost, in the units of Walk::effort.
  std::uint64_t after(WarpExecutor& warp, const Step& step, Work& work) {
    ++steps_;
    is_private_ &= !plan_->warps_interact || plan_->starts[step.first].is_private;
    const bool ends_iteration = step.details.flow == Flow::jump && warp.pc() <= step.last;
    return ends_iteration ? end_iteration(warp, work) : 0;
  }

  /// The executions that the warp's next step stands for: the iteration after a leap also stands for those left out.
  [[nodiscard]] std::uint64_t weight() const { return weight_; }

 private:
  std::uint64_t end_iteration(WarpExecutor& warp, Work& work);

  const Plan* plan_;
  std::uint64_t steps_ = 0;  ///< of this iteration
  bool is_private_ = true;   ///< no other warp can see this iteration or change it
  std::uint64_t iterations_ = 0;
  std::uint64_t iterations_between_tries_;
  std::uint64_t weight_ = 1;
  std::optional<std::pair<WarpExecutor, Work>> earlier_;
};

}  // namespace smsp::exec
