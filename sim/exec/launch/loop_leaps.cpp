#include "exec/launch/loop_leaps.hpp"

#include <algorithm>

#include "exec/launch/leap.hpp"

namespace smsp::exec {
namespace {

/// Keeps the work of a loop that never ends within 64 bits. The model reports such a loop.
constexpr std::uint64_t kLongestLeap = std::uint64_t{1} << 31;
constexpr std::uint64_t kEffortOfTry = 300;

}  // namespace

/// Most loops move their addresses, so with those a try is seldom worth its cost.
LoopLeaps::LoopLeaps(const Plan& plan)
    : plan_(&plan), iterations_between_tries_(plan.extent == Extent::branches ? 16 : 128) {}

std::uint64_t LoopLeaps::end_iteration(WarpExecutor& warp, Work& work) {
  const std::uint64_t period = std::exchange(steps_, 0);
  const bool is_private = std::exchange(is_private_, true);
  weight_ = 1;
  if (++iterations_ == iterations_between_tries_) earlier_.emplace(warp, work);
  if (iterations_ <= iterations_between_tries_) return 0;
  iterations_ = 0;
  const std::uint64_t alike =
      is_private ? std::min(periods_alike(*plan_, earlier_->first, warp, period), kLongestLeap) : 0;
  if (alike < iterations_between_tries_) iterations_between_tries_ *= 4;
  if (alike > 1) {
    weight_ = alike;
    warp.extrapolate(earlier_->first, alike - 1);
    work.add(Work(work).add(earlier_->second, -1), static_cast<std::int64_t>(alike - 1));
  }
  return kEffortOfTry;
}

}  // namespace smsp::exec
