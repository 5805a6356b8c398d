// Gives a class its pace: the factors with which the chip's simulation takes as long for the class's sample, on one
// SM, as the cycle model did.
#pragma once

#include "timing/chip/costs.hpp"
#include "timing/chip/sm_run.hpp"

namespace smsp::grid {

Pace pace_of(const Grid& grid, const PaceSample& sample, const SmRun& run, const SmSetting& setting);

}  // namespace smsp::grid
