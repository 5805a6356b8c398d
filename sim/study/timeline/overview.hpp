// The whole run at a glance: where the blocks run, and what each role of warp does beside the tensor core and the
// copies.
#pragma once

#include "study/metrics/usage.hpp"
#include "study/scenario/runs.hpp"

namespace smsp {

/// For a launch that has the GPU to itself. `outcome` and `usage` are those of its run.
Overview record_overview(const Scenario& scenario, const Outcome& outcome, std::span<const Usage> usage);

}  // namespace smsp
