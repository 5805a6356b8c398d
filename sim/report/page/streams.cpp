// The timeline of a whole program.
#include "report/streams.hpp"

#include <fmt/core.h>

#include "report/page/parts.hpp"
#include "report/page/tracks.hpp"
#include "report/program.hpp"

namespace smsp {
namespace {

constexpr int kHeightOfStream = 26;
/// As many as page.css has.
constexpr std::size_t kColoursOfKernels = 6;

Tracks::State state_of(const StreamOperation& operation) {
  if (!operation.kernel) return {.name = std::string(operation.kind)};
  return {.name = fmt::format("kernel{}", *operation.kernel % kColoursOfKernels), .has_key = false};
}

}  // namespace

std::string streams_section(const CaptureResult& capture) {
  Tracks tracks{.unit = "us", .whole = {0, capture.span_microseconds}, .finest = 0.01};
  for (const auto& [device, name, operations] : stream_rows_of(capture)) {
    Tracks::Row row{capture.devices.size() > 1 ? fmt::format("device {}, {}", device, name) : name, kHeightOfStream};
    for (const StreamOperation& operation : operations) {
      row.bars.push_back({operation.interval.start, operation.interval.end, tracks.index_of(state_of(operation)),
                          static_cast<int>(tracks.labels.size())});
      tracks.labels.push_back({operation.name, fmt::format("{}, {}", operation.name, operation.detail),
                               operation.kernel ? anchor_of_kernel(*operation.kernel) : ""});
    }
    tracks.rows.push_back(std::move(row));
  }
  if (tracks.rows.empty()) return "";
  return section_html("id='streams' class='wide'", "Timeline", tracks_html(tracks, "Timeline of the program"));
}

}  // namespace smsp
