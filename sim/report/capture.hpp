// The table of a capture's launches.
#pragma once

#include "report/document.hpp"
#include "study/commands/whole_capture.hpp"

namespace smsp {

Document report_of(const CaptureResult& capture);

/// What a reader must know about its time: what it lacks, which part is measured, and how the devices share it.
std::vector<std::string> remarks_on(const CaptureResult& capture);

}  // namespace smsp
