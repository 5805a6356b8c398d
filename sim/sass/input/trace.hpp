// The .trace format, which docs/trace-format.md describes.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sass/input/lines.hpp"
#include "sass/isa/workload.hpp"

namespace smsp {

/// Whether a directive, given without its dot, belongs to traces and to no listing.
bool is_trace_directive(std::string_view name);

Workload read_trace(std::span<const Line> lines, const std::string& file, bool for_kepler,
                    std::vector<std::string>& assumptions);

/// A trace that reads back as the same workload. A kernel with a Launch is printed as its instructions alone.
std::string print_trace(const Workload& workload);

}  // namespace smsp
