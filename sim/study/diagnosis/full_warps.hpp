// The fix of divergence: the same work, packed into full warps. Where a quarter of a warp's lanes sit out some
// instructions, the warp leaves out a quarter of its passes over them. Accesses, barriers and the waits for loads all
// stay, since lanes that sit those out do not shorten them.
#pragma once

#include <span>

#include "study/diagnosis/trial.hpp"
#include "study/metrics/usage.hpp"

namespace smsp {

Fix full_warps(const CompiledKernel& kernel, std::span<const Usage> usage);

}  // namespace smsp
