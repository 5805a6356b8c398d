// How near each of the GPU's peaks a launch runs, as in Nsight Compute's Speed of Light and Memory Workload sections.
#pragma once

#include "smsp/result.hpp"
#include "study/scenario.hpp"
#include "study/usage.hpp"

namespace smsp {

/// Fills in the throughput, the arithmetic, the memory traffic, the accesses and the waits of a launch that has the GPU
/// to itself. `usage` is that of the SM that ends last; without it, only what the totals show is filled in.
void add_throughput(Result& result, const Scenario& scenario, std::span<const Usage> usage);

/// 0 for a resource that the launch does not use.
double share_of(const Result& result, std::string_view resource);

/// Of all kinds of arithmetic.
double teraflops_of(const Result& result);

/// L2 and device memory serve all SMs, so more SMs bring no more of them.
inline bool is_chip_wide(std::string_view resource) { return resource == "l2" || resource == "device_memory"; }

}  // namespace smsp
