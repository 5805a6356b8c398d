// The table of a capture's launches.
#pragma once

#include "report/document.hpp"
#include "study/commands/whole_capture.hpp"

namespace smsp {

Document report_of(const CaptureResult& capture);

/// Says how much of the sum is no prediction.
std::string library_time_in_words(const CaptureResult& capture);

}  // namespace smsp
