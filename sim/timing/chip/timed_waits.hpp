// Finds for how long each executed cluster waits for clock64() or for the global timer.
#pragma once

#include <span>

#include "exec/launch/launch.hpp"
#include "timing/chip/record.hpp"

namespace smsp::grid {

/// Sets their `timed_wait`, and adds to their `timed_polls`.
void find_timed_waits(const PreparedLaunch& launch, std::span<ClusterRecord* const> records);

}  // namespace smsp::grid
