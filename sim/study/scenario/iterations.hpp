// How often to repeat a loop, and what one iteration costs.
#pragma once

#include "study/scenario/scenario.hpp"

namespace smsp {

/// Gives each open-ended loop enough iterations to settle and, beside other kernels, to last as long as they do.
void choose_iterations(Scenario& scenario);

/// Cycles per iteration without the warm-up, for a Script that takes `cycles` alone.
double steady_cycles_per_iteration(const Scenario& scenario, const Subject& subject, Cycle cycles);

}  // namespace smsp
