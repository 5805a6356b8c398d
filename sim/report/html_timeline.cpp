#include <fmt/core.h>

#include <algorithm>

#include "report/chart.hpp"
#include "report/html_parts.hpp"
#include "report/listing.hpp"
#include "report/markup.hpp"
#include "study/wording/terms.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::int64_t kCyclesPerMark = 10;

std::string describe_span(const Span& span, const KernelResult& kernel) {
  const auto cycles = span.end - span.begin == 1 ? fmt::format("cycle {}", span.begin)
                                                 : fmt::format("cycles {}..{}", span.begin, span.end - 1);
  const auto instruction = cited(kernel.listing[span.instruction]);
  if (span.reason == "selected") return fmt::format("{}: issues {}", cycles, instruction);
  return fmt::format("{}: {} is {} ({}){}", cycles, instruction, meaning_of_stall(span.reason), span.reason,
                     span.producer < 0 ? "" : ", waiting for " + cited(kernel.listing[span.producer]));
}

std::string track_html(std::string_view kind, std::string_view name, std::string_view cells) {
  return fmt::format("<div class='track {}'><b>{}</b><div>{}</div></div>\n", kind, escaped(name), cells);
}

std::string track_cell(std::string_view kind, std::int64_t at, std::int64_t cycles, std::string_view title,
                       std::string_view text) {
  return fmt::format("<i class='{}' style='--at:{};--long:{}' title='{}'>{}</i>", kind, at, cycles, escaped(title),
                     text);
}

std::string ruler_track(const SubPartitionTracks& tracks, const Timeline& timeline) {
  std::string marks;
  for (auto cycle = timeline.begin; cycle < timeline.end; cycle += kCyclesPerMark) {
    marks += fmt::format("<i style='--at:{}'>{}</i>", cycle - timeline.begin, cycle);
  }
  return track_html("ruler", fmt::format("sub-partition {}", tracks.index), marks);
}

std::string warp_track(const Result& result, const WarpTrack& warp, const Timeline& timeline) {
  const auto name = warp_name(result, warp);
  std::string cells;
  std::int64_t drawn_until = timeline.begin;
  for (const Span& span : warp.spans) {
    const bool second_of_a_pair = span.begin < drawn_until;
    cells +=
        track_cell(fmt::format("{}{}", span.reason, second_of_a_pair ? " second" : ""), span.begin - timeline.begin,
                   span.end - span.begin, name + ", " + describe_span(span, result.kernels[warp.kernel]),
                   second_of_a_pair ? "" : std::string(1, letter_of(span.reason)));
    drawn_until = span.end;
  }
  return track_html("warp", name, cells);
}

std::string unit_track(const UnitTrack& unit) {
  std::string cells;
  for (auto first = unit.busy.begin(); first != unit.busy.end();) {
    const auto last = std::find_if(first, unit.busy.end(), [&](auto busy) { return busy != *first; });
    if (*first > 0) {
      cells += track_cell("busy", first - unit.busy.begin(), last - first,
                          fmt::format("{}: busy for {}", unit.name, counted(last - first, "cycle")),
                          *first > 1 ? std::to_string(*first) : "");
    }
    first = last;
  }
  return track_html("unit", unit.name, cells);
}

}  // namespace

std::string timeline_section(const Result& result, const Timeline& timeline) {
  std::string legend;
  for (const auto reason : reasons_in(timeline)) {
    legend += fmt::format("<span class='key {0}'>{1} {0}</span>\n", reason, letter_of(reason));
  }
  std::string rows;
  for (const auto& tracks : timeline.sub_partitions) {
    rows += ruler_track(tracks, timeline);
    for (const WarpTrack& warp : tracks.warps) rows += warp_track(result, warp, timeline);
    for (const UnitTrack& unit : tracks.units) rows += unit_track(unit);
  }
  return fmt::format(
      "<section id='timeline' class='wide'>\n<h2>Timeline of cycles {}..{}</h2>\n<p>{}{}</p>\n"
      "<p id='detail'>Point at a cell to see its instruction and its cause.</p>\n"
      "<div id='tracks' style='--cycles:{}'>\n{}</div>\n</section>\n",
      timeline.begin, timeline.end - 1, legend, escaped(kernel_letters(result)), timeline.end - timeline.begin, rows);
}

}  // namespace smsp
