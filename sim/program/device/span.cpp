#include "program/device/span.hpp"

#include <algorithm>
#include <limits>

#include "exec/launch/launch.hpp"
#include "exec/launch/walk.hpp"

namespace smsp::device {
namespace {

/// In a loop with the stride of the grid, other blocks may go so much further.
std::uint64_t widest_gap(const Ranges& ranges) {
  std::uint64_t widest = 0;
  for (const Range& gap : Ranges(hull(ranges)) - ranges) widest = std::max(widest, bytes_in(gap));
  return widest;
}

}  // namespace

EndSpans end_spans_of(const Call& call, const Arch& arch) try {
  constexpr std::uint64_t kMostSteps = 1 << 16;
  if (!call.kernel->code) return {};
  const PreparedLaunch prepared(call.kernel->code, call.launch, arch);
  exec::Execution execution(prepared.survey_plan());
  const auto span_of_cluster = [&](std::uint64_t cluster) {
    Span span;
    const auto visit = [&](const exec::Touched& touched) {
      for (const LineAccess line : touched.lines)
        (touched.stores ? span.written : span.read) += range_of(line.line * exec::kLineBytes, exec::kLineBytes);
    };
    exec::TicketCounters counters;
    exec::Walk walk(execution, cluster, exec::Tickets(counters), visit);
    span.is_whole = walk.proceed(kMostSteps) == exec::Walk::State::ended;
    return span;
  };
  return {span_of_cluster(0), span_of_cluster(prepared.survey_plan().started.size() - 1)};
} catch (const InputError&) {
  return {};
}

Span span_of(const Call& call, const Arch& arch) {
  if (call.kernel->reach.is_steered_by_data) return {};
  const auto [first, last] = end_spans_of(call, arch);
  return {first.read + last.read, first.written + last.written, first.is_whole && last.is_whole};
}

std::vector<ArrayUse> uses_of_arrays(const Call& call, std::span<const std::uint64_t> pointers, const Arch& arch) {
  const auto [first, last] = end_spans_of(call, arch);
  std::vector<ArrayUse> arrays;
  for (const std::uint64_t start : pointers) {
    std::uint64_t end = std::numeric_limits<std::uint64_t>::max();
    for (const std::uint64_t other : pointers) end = other > start ? std::min(end, other) : end;
    const Range room(start, end);
    const Ranges by_first = (first.read + first.written) & room;
    const Ranges by_last = (last.read + last.written) & room;
    ArrayUse& array = arrays.emplace_back();
    if (!first.is_whole || !last.is_whole || by_first.empty() || by_last.empty()) continue;
    array = {.is_read = intersects(first.read + last.read, room),
             .is_written = intersects(first.written + last.written, room),
             .bytes = hull(by_first + by_last).upper() + widest_gap(by_first) - start};
  }
  return arrays;
}

Range hull_within(const Ranges& ranges, const Range& region) {
  const Ranges inside = ranges & region;
  return inside.empty() ? Range() : hull(inside);
}

}  // namespace smsp::device
