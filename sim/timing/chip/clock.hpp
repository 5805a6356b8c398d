// The clock at which a launch runs. Its ceiling is lower while matrix instructions run, and it droops below that with
// the power that the chip draws. The law is for normal random data: on zeros the clock stays at its ceiling.
#pragma once

#include "timing/chip/grid.hpp"

namespace smsp::grid {

/// If the launch takes that many cycles.
double clock_mhz_of(const Grid& grid, const Conditions& conditions, double cycles, const Arch& arch);

}  // namespace smsp::grid
