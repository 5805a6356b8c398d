// How near each of the GPU's peaks a launch runs, as in Nsight Compute's Speed of Light and Memory Workload sections.
#pragma once

#include "smsp/result.hpp"
#include "study/metrics/usage.hpp"
#include "study/scenario/runs.hpp"

namespace smsp {

/// Fills in the throughput, the arithmetic, the memory traffic, the accesses and the waits of a launch that has the GPU
/// to itself. `usage` is that of the SM that ends last; without it, only what the totals show is filled in.
void add_throughput(Result& result, const Scenario& scenario, const Outcome& outcome, std::span<const Usage> usage);

}  // namespace smsp
