// The timelines of one run: its blocks on the SMs, what one SM's warps wait for, and each warp cycle by cycle.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "report/chart.hpp"
#include "report/listing.hpp"
#include "report/markup.hpp"
#include "report/page/parts.hpp"
#include "report/page/tracks.hpp"
#include "study/metrics/figures.hpp"
#include "study/metrics/waits.hpp"
#include "study/wording/terms.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr int kHeightOfShares = 44;
constexpr int kHeightOfSm = 2;
/// So many cycles still have room for their letters.
constexpr double kLegibleCycles = 80;

Range cycles_between(std::int64_t begin, std::int64_t end) {
  return {static_cast<double>(begin), static_cast<double>(end)};
}

Tracks tracks_of_overview(const Overview& overview, bool with_keys) {
  Tracks tracks{.unit = "cycles",
                .whole = cycles_between(0, overview.cycles),
                .stretch = static_cast<double>(overview.cycles_per_stretch)};
  for (const OverviewTrack& track : overview.tracks) {
    Tracks::Row row{track.name, kHeightOfShares};
    for (const auto& [name, shares] : track.states) {
      const auto* wait = std::ranges::find(kWaits, name, &WaitWording::name);
      const bool is_wait = wait != kWaits.end();
      const int state =
          tracks.index_of({std::string(name), std::string(is_wait ? wait->words : name), "", is_wait && with_keys});
      row.layers.push_back({state, shares});
    }
    tracks.rows.push_back(std::move(row));
  }
  return tracks;
}

/// Adds a row for each warp and each unit, and labels only for the instructions that those name.
class WarpRows {
 public:
  WarpRows(Tracks& tracks, const Result& result, const Timeline& timeline) : tracks_(tracks), result_(result) {
    for (const std::string_view reason : reasons_in(timeline)) {
      // A cause of waits may have the same name, and keeps its own words.
      states_[reason] = static_cast<int>(tracks.states.size());
      tracks.states.push_back(
          {std::string(reason),
           reason == "selected" ? "issues" : fmt::format("is {} ({})", meaning_of_stall(reason), reason),
           std::string(1, letter_of(reason))});
    }
    for (const SubPartitionTracks& each : timeline.sub_partitions) {
      tracks.rows.push_back({fmt::format("sub-partition {}", each.index)});
      for (const WarpTrack& warp : each.warps) add(warp);
      for (const UnitTrack& unit : each.units) add(unit, timeline.begin);
    }
  }

 private:
  int label_of(int kernel, int index) {
    if (index < 0) return -1;
    const auto [label, is_new] = labels_.try_emplace({kernel, index}, static_cast<int>(tracks_.labels.size()));
    const InstructionResult& instruction = result_.kernels[kernel].listing[index];
    if (is_new) tracks_.labels.push_back({"", cited(instruction), anchor_of(kernel, instruction.address)});
    return label->second;
  }

  void add(const WarpTrack& warp) {
    Tracks::Row row{warp_name(result_, warp)};
    for (const Span& span : warp.spans) {
      const auto [begin, end] = cycles_between(span.begin, span.end);
      row.bars.push_back({begin, end, states_.at(span.reason), label_of(warp.kernel, span.instruction),
                          label_of(warp.kernel, span.producer)});
    }
    tracks_.rows.push_back(std::move(row));
  }

  void add(const UnitTrack& unit, std::int64_t first_cycle) {
    Tracks::Row row{unit.name};
    const int busy = tracks_.index_of({"busy", "busy", "", false});
    for (auto first = unit.busy.begin(); first != unit.busy.end();) {
      const auto last = std::find_if(first, unit.busy.end(), [&](int held) { return (held > 0) != (*first > 0); });
      const auto [begin, end] =
          cycles_between(first_cycle + (first - unit.busy.begin()), first_cycle + (last - unit.busy.begin()));
      if (*first > 0) row.bars.push_back({begin, end, busy});
      first = last;
    }
    tracks_.rows.push_back(std::move(row));
  }

  Tracks& tracks_;
  const Result& result_;
  std::map<std::string_view, int> states_;
  std::map<std::pair<int, int>, int> labels_;  ///< by kernel and instruction
};

std::string section_of_tracks(std::string_view id, std::string_view title, const Tracks& tracks,
                              std::string_view note) {
  return section_html(fmt::format("id='{}' class='wide'", id), title,
                      tracks_html(tracks, title) + fmt::format("<p class='aside'>{}</p>\n", escaped(note)));
}

}  // namespace

std::string blocks_section(const Result& result) {
  if (!result.overview) return "";
  const Overview& overview = *result.overview;
  std::vector<BlockRun> last_runs(overview.sms);
  for (const BlockRun& run : overview.blocks) {
    if (run.end > last_runs[run.sm].end) last_runs[run.sm] = run;
  }
  Tracks tracks{.unit = "us",
                .whole = {0, result.microseconds},
                .finest = 0.01,
                .states = {{.name = "blocks", .has_key = false}}};
  for (int sm = 0; sm < overview.sms; ++sm) tracks.rows.push_back({fmt::format("SM {}", sm), kHeightOfSm});
  for (const BlockRun& run : overview.blocks) {
    if (run.slot != last_runs[run.sm].slot) continue;
    tracks.rows[run.sm].bars.push_back({.begin = run.begin * result.microseconds,
                                        .end = run.end * result.microseconds,
                                        .label = static_cast<int>(tracks.labels.size()),
                                        .parts = run.blocks});
    tracks.labels.push_back({.text = fmt::format("block {}{}", run.first_block,
                                                 run.blocks > 1 ? fmt::format(" and {} more", run.blocks - 1) : "")});
  }
  return section_of_tracks("blocks", "Blocks on the SMs", tracks,
                           "Of the places that an SM has for blocks, its row shows the one that is used the longest. "
                           "Empty space is an idle SM.");
}

std::string overview_section(const Result& result, const Timeline& timeline) {
  if (!result.overview) return "";
  Tracks tracks = tracks_of_overview(*result.overview, true);
  tracks.frame = cycles_between(timeline.begin, timeline.end);
  const bool is_part = result.overview->cycles < result.cycles;
  return section_of_tracks(
      "overview", "What the warps wait for, on the SM that ends last", tracks,
      fmt::format("{}The frame marks the timeline below, and --window moves it. wgmma, copies and accesses are drawn "
                  "as early as "
                  "their units could take them.",
                  is_part ? fmt::format("These stand for all {}. ", counted(result.cycles, "cycle")) : ""));
}

std::string timeline_section(const Result& result, const Timeline& timeline) {
  const Range window = cycles_between(timeline.begin, timeline.end);
  Tracks tracks = result.overview ? tracks_of_overview(*result.overview, false) : Tracks{"cycles", window};
  tracks.whole.highest = std::max(tracks.whole.highest, window.highest);
  tracks.view = window;
  if (const std::optional<double> iteration = steady_cycles(result)) {
    tracks.view->highest = std::min(window.highest, window.lowest + std::max(2 * *iteration, kLegibleCycles));
  }
  const WarpRows rows(tracks, result, timeline);
  return section_of_tracks("timeline", fmt::format("Timeline of cycles {}..{}", timeline.begin, timeline.end - 1),
                           tracks, kernel_letters(result));
}

}  // namespace smsp
