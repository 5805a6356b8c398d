// A timeline in the Chrome trace format, which ui.perfetto.dev opens.
#pragma once

#include <string>

#include "smsp/result.hpp"
#include "study/commands/whole_capture.hpp"

namespace smsp {

/// Sub-partitions are processes, warps are threads and pipes are counters. One microsecond stands for one cycle.
std::string to_perfetto(const Result& result, const Timeline& timeline);

/// Devices are processes, and streams are threads.
std::string to_perfetto(const CaptureResult& capture);

/// How many of a timeline's first cycles make a file that a browser opens at once: about 10 MB.
std::int64_t cycles_for_a_browser(const Timeline& timeline);

}  // namespace smsp
