// Proves that a counted loop repeats the same steps for many periods, so that a warp can skip ("leap over") them
// without executing them. A period is one or more iterations.
#pragma once

#include "exec/launch/warp_executor.hpp"

namespace smsp::exec {

/// Trying to leap costs about as much as executing this many periods of that many steps.
constexpr std::uint64_t cost_of_leap(std::uint64_t steps) { return 16 + 96 / steps; }

/// `later` is `earlier` after one period of `steps` steps. Returns how many more periods are sure to be the same
/// steps, with every counter growing by as much again in each.
std::uint64_t periods_alike(const Plan& plan, const WarpExecutor& earlier, const WarpExecutor& later,
                            std::size_t steps);

}  // namespace smsp::exec
