#include "program/device/span.hpp"

#include <set>

#include "exec/launch/launch.hpp"
#include "exec/launch/walk.hpp"

namespace smsp::device {

Span span_of(const Call& call, const Arch& arch) try {
  constexpr std::uint64_t kMostSteps = 1 << 16;
  Span span;
  if (!call.kernel->code || call.kernel->reach.is_steered_by_data) return span;
  const PreparedLaunch prepared(call.kernel->code, call.launch, arch);
  exec::Execution execution(prepared.survey_plan());
  const auto visit = [&](const exec::Touched& touched) {
    for (const LineAccess line : touched.lines)
      (touched.stores ? span.written : span.read) += range_of(line.line * exec::kLineBytes, exec::kLineBytes);
  };
  for (const std::uint64_t cluster : std::set<std::uint64_t>{0, prepared.shape().grid_in_clusters().size() - 1}) {
    exec::TicketCounters counters;
    exec::Walk(execution, cluster, exec::Tickets(counters), visit).proceed(kMostSteps);
  }
  return span;
} catch (const InputError&) {
  return {};
}

Range hull_within(const Ranges& ranges, const Range& region) {
  const Ranges inside = ranges & region;
  return inside.empty() ? Range() : hull(inside);
}

}  // namespace smsp::device
