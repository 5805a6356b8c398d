// Finds what limits a run by running it again with each resource unlimited.
#pragma once

#include "smsp/result.hpp"
#include "study/metrics/usage.hpp"
#include "study/scenario/runs.hpp"

namespace smsp {

/// Adds the limits, the pairs, the interference and the analytic bounds to the scenario's result, and for a launch the
/// other what-ifs. `outcome` is the run that the result came from, and `usage` that of a launch or else empty.
void add_explanation(Result& result, const Scenario& scenario, const Outcome& outcome, std::span<const Usage> usage);

}  // namespace smsp
