// The parts of a report that only a launch on the whole GPU has. Each adds nothing for any other run.
#pragma once

#include "report/document.hpp"
#include "smsp/result.hpp"

namespace smsp {

/// The busiest resources, each against its peak.
void add_peaks(Document& document, const Result& result);

void add_findings(Document& document, const Result& result);

/// Bytes and hit rates at each level.
void add_memory_levels(Document& document, const Result& result);

/// The accesses that move most, at most that many.
void add_accesses(Document& document, const Result& result, std::size_t most);

/// "At rows.cu:18, 0x330 LDS R8, [R4], and 3 more."
std::string describe_location(const Finding& finding);

/// What it gains, where it is, and its cure.
std::string describe_best_fix(const Finding& finding);

/// "607 TFLOP/s, 812 GB/s of device memory"
std::string describe_rates(const Result& result);

/// "the tensor pipe" becomes "tensor pipe".
std::string resource_label(std::string_view resource);

/// "1.5 GB"
std::string bytes_in_words(double bytes);

}  // namespace smsp
