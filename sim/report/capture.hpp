// The report of a whole capture.
#pragma once

#include "report/document.hpp"
#include "study/commands/whole_capture.hpp"

namespace smsp {

/// The default leaves room for the other columns on a terminal.
Document report_of(const CaptureResult& capture, std::size_t longest_name = 36);

/// What a reader must know about its time: what it lacks, which part is measured, and how the devices share it.
std::vector<std::string> remarks_on(const CaptureResult& capture);

}  // namespace smsp
