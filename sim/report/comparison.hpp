// The report of `smsp compare`.
#pragma once

#include "report/document.hpp"
#include "study/commands/compare.hpp"

namespace smsp {

Document report_of(const Comparison& comparison);
Document report_of(const CaptureComparison& comparison);

}  // namespace smsp
