// Small queries of a Result, which the diagnosis, the verdicts and the reports share.
#pragma once

#include <optional>
#include <string_view>

#include "smsp/result.hpp"
#include "timing/sm/base/stall.hpp"

namespace smsp {

Stalls ranked_stalls(const StallCycles& cycles);

std::uint64_t total_of(const Stalls& stalls);

std::uint64_t cycles_under(const Stalls& stalls, std::string_view reason);

/// The largest state in which a warp is not ready to issue, or null.
const StallCount* leading_stall(const Stalls& stalls);

/// Null when no pipe was used.
const PipeUse* busiest_pipe(const Result& result);

/// Cycles per iteration, when the result is one loop that was repeated.
std::optional<double> steady_cycles(const Result& result);

/// How many times as fast the same code ran: in its steady state, where both runs have one.
double speedup_over(const Result& before, const Result& after);

/// Returns the share of its peak at which a resource runs, or 0 if the launch does not use it.
double share_of(const Result& result, std::string_view resource);

/// Sums the TFLOP/s of all kinds of arithmetic.
double teraflops_of(const Result& result);

/// L2 and device memory serve all SMs, so more SMs bring no more of them.
inline bool is_chip_wide(std::string_view resource) { return resource == "l2" || resource == "device_memory"; }

/// The resource that is nearest its peak. In place of the pipe that shared memory and L1 have in common, it names the
/// one of them that takes more of it.
Throughput busiest_resource(const Result& result);

}  // namespace smsp
