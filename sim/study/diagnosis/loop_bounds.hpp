// The analytic bounds of a kernel's loop, as a result shows them.
#pragma once

#include "smsp/result.hpp"
#include "study/metrics/usage.hpp"
#include "study/scenario/scenario.hpp"

namespace smsp {

/// A launch gets the bounds of its main loop, with the warps that it keeps on the SM. `usage` may be empty.
void add_kernel_bounds(KernelResult& kernel, const Kernel& given, const Arch& arch, std::span<const Usage> usage);

}  // namespace smsp
