// Works out when the operations of a running program start and end, whenever the program needs to know.
#pragma once

#include "program/record/timer.hpp"
#include "study/running/summary.hpp"

namespace smsp {

/// The timers add each operation to `summary` once the program's clock has passed its end.
record::MakeTimer timers_for(RunSummary& summary);

}  // namespace smsp
