// A sweep as a report, as CSV and as a plot.
#pragma once

#include <string>

#include "report/document.hpp"
#include "report/plot.hpp"
#include "study/commands/sweep.hpp"

namespace smsp {

Document report_of(const Sweep& sweep);

std::string to_csv(const Sweep& sweep);

Plot plot_of(const Sweep& sweep);

}  // namespace smsp
