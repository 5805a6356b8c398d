#include "report/perfetto.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/chart.hpp"
#include "report/json.hpp"
#include "report/listing.hpp"
#include "report/streams.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

std::string naming_event(std::string_view what, int process, int thread, const std::string& name) {
  return fmt::format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})", what, process, thread,
                     json_string(name));
}

std::string span_event(const Span& span, const KernelResult& kernel, int process, int thread) {
  const InstructionResult& instruction = kernel.listing[span.instruction];
  const auto producer = span.producer < 0 ? "" : R"(,"waits for":)" + json_string(cited(kernel.listing[span.producer]));
  return fmt::format(
      R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{"instruction":{}{}}}}})",
      json_string(span.reason == "selected" ? instruction.opcode : span.reason), span.reason, process, thread,
      span.begin, span.end - span.begin, json_string(cited(instruction)), producer);
}

}  // namespace

std::int64_t cycles_for_a_browser(const Timeline& timeline) {
  constexpr std::size_t kMostEvents = 60'000;
  std::vector<std::int64_t> times;
  for (const auto& tracks : timeline.sub_partitions) {
    for (const WarpTrack& warp : tracks.warps) {
      for (const Span& span : warp.spans) times.push_back(span.begin - timeline.begin);
    }
    for (const UnitTrack& unit : tracks.units) {
      for (std::int64_t cycle = 1; cycle < std::ssize(unit.busy); ++cycle) {
        if (unit.busy[cycle] != unit.busy[cycle - 1]) times.push_back(cycle);
      }
    }
  }
  if (times.size() <= kMostEvents) return timeline.end - timeline.begin;
  std::nth_element(times.begin(), times.begin() + kMostEvents, times.end());
  return times[kMostEvents];
}

std::string to_perfetto(const Result& result, const Timeline& timeline) {
  std::string events;
  const auto add = [&](const std::string& event) { events.append(events.empty() ? "" : ",\n").append(event); };
  int thread = 0;
  for (const auto& tracks : timeline.sub_partitions) {
    const int process = tracks.index + 1;  // Perfetto takes 0 for the idle task
    add(naming_event("process", process, 0, fmt::format("sub-partition {} (1 us = 1 cycle)", tracks.index)));
    for (const WarpTrack& warp : tracks.warps) {
      add(naming_event("thread", process, ++thread, warp_name(result, warp)));
      for (const Span& span : warp.spans) add(span_event(span, result.kernels[warp.kernel], process, thread));
    }
    for (const UnitTrack& unit : tracks.units) {
      for (std::size_t cycle = 0; cycle < unit.busy.size(); ++cycle) {
        if (cycle > 0 && unit.busy[cycle] == unit.busy[cycle - 1]) continue;
        add(fmt::format(R"({{"ph":"C","name":{},"pid":{},"ts":{},"args":{{"busy":{}}}}})", json_string(unit.name),
                        process, timeline.begin + cycle, unit.busy[cycle]));
      }
    }
  }
  return "{\"traceEvents\":[\n" + std::move(events) + "\n]}\n";
}

std::string to_perfetto(const CaptureResult& capture) {
  std::vector<std::string> events;
  for (int device = 0; device < std::ssize(capture.devices); ++device) {
    const std::string name = fmt::format("device {}: {}", device, capture.devices[device].arch);
    events.push_back(naming_event("process", device + 1, 0, name));
  }
  int thread = 0;
  for (const StreamRow& row : stream_rows_of(capture)) {
    const int process = static_cast<int>(row.device) + 1;
    events.push_back(naming_event("thread", process, ++thread, row.name));
    for (const auto& [kind, name, detail, kernel, interval] : row.operations) {
      events.push_back(fmt::format(
          R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},"args":{{"detail":{}}}}})",
          json_string(name), kind, process, thread, interval.start, interval.end - interval.start,
          json_string(detail)));
    }
  }
  return "{\"traceEvents\":[\n" + joined(events, ",\n") + "\n]}\n";
}

}  // namespace smsp
