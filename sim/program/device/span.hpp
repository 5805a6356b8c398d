// A quick look at where a launch goes in memory, to judge whether its whole footprint is worth finding.
#pragma once

#include "program/device/call.hpp"

namespace smsp::device {

/// What the first and the last cluster touch. It proves nothing about the others.
struct Span {
  Ranges read;
  Ranges written;
};

/// Empty for a launch that cannot be executed with no data.
Span span_of(const Call& call, const Arch& arch);

/// From the first to the last of the ranges that lie in the region.
Range hull_within(const Ranges& ranges, const Range& region);

}  // namespace smsp::device
