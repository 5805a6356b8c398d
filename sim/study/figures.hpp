// Small questions about a result.
#pragma once

#include <optional>
#include <string_view>

#include "model/stall.hpp"
#include "smsp/result.hpp"

namespace smsp {

Stalls ranked_stalls(const StallCycles& cycles);

std::uint64_t total_of(const Stalls& stalls);

std::uint64_t cycles_under(const Stalls& stalls, std::string_view reason);

/// The largest state in which a warp is not ready to issue, or null.
const StallCount* leading_stall(const Stalls& stalls);

/// What a stall reason means in this run. Two of them mean more in code that has mbarriers or wgmma.
std::string_view meaning_in(const Result& result, std::string_view reason);

/// Null when no pipe was used.
const PipeUse* busiest_pipe(const Result& result);

/// Cycles per iteration, when the result is one loop that was repeated.
std::optional<double> steady_cycles(const Result& result);

/// How many times as fast the same code ran: in its steady state, where both runs have one.
double speedup_over(const Result& before, const Result& after);

}  // namespace smsp
