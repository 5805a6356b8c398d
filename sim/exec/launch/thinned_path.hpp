// A sample of a warp's path, for a block that is too long to time whole. Every long loop keeps the same share of its
// iterations, in short stretches from its start to its end, so each phase of the block keeps its weight. The rule looks
// only at the count of iterations, and so warps that meet at a barrier in the loop leave out the same ones.
#pragma once

#include <cstdint>
#include <memory>

#include "exec/launch/plan.hpp"

namespace smsp::exec {

/// Keeps one stretch in `one_in`. The plan must outlive the path.
std::unique_ptr<Path> thinned_path(std::unique_ptr<Path> whole, const Plan& plan, std::uint64_t one_in);

}  // namespace smsp::exec
