// A quick look at where a launch goes in memory, to judge whether its whole footprint is worth finding.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "program/device/call.hpp"

namespace smsp::device {

/// What some clusters touch. It proves nothing about the others.
struct Span {
  Ranges read;
  Ranges written;
  bool is_whole = false;  ///< the look was long enough to see them end
};

/// Of the first and the last cluster.
using EndSpans = std::array<Span, 2>;
EndSpans end_spans_of(const Call& call, const Arch& arch);

/// Of both together. Empty for a launch that cannot be executed with no data.
Span span_of(const Call& call, const Arch& arch);

/// What the first and the last cluster do with the array at one of a launch's pointers.
struct ArrayUse {
  bool is_read = true;
  bool is_written = false;
  std::optional<std::uint64_t> bytes;  ///< up to where they leave off; nothing if they do not show that
};

/// One for each pointer.
std::vector<ArrayUse> uses_of_arrays(const Call& call, std::span<const std::uint64_t> pointers, const Arch& arch);

/// From the first to the last of the ranges that lie in the region.
Range hull_within(const Ranges& ranges, const Range& region);

}  // namespace smsp::device
