// Records what every warp and pipe does in a window of cycles.
#pragma once

#include "smsp/result.hpp"
#include "study/scenario/runs.hpp"

namespace smsp {

/// `outcome` is that of the whole run. Throws InputError for a window outside it or past the limits.
Timeline record_timeline(const Scenario& scenario, const Window& window, const Outcome& outcome);

/// Cuts a timeline down to its first `cycles`.
Timeline cropped(Timeline timeline, std::int64_t cycles);

}  // namespace smsp
