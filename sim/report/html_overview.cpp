// The blocks on the SMs, and the roles of one SM's warps, over the whole run.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/html_parts.hpp"
#include "report/markup.hpp"
#include "study/metrics/waits.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

// In the units of the pictures, which are about pixels at a laptop's width.
constexpr double kNamesWidth = 160;
constexpr double kTimeWidth = 1000;
constexpr double kTrackHeight = 40;
constexpr double kTrackGap = 6;
constexpr double kSmsHeight = 264;
constexpr int kTimeMarks = 5;

std::string picture_over_time(const std::string& body, double height, double duration, std::string_view unit) {
  std::string marks;
  for (int mark = 0; mark <= kTimeMarks; ++mark) {
    marks += fmt::format("<text class='dim' x='{}' y='{}' text-anchor='{}'>{} {}</text>",
                         kNamesWidth + kTimeWidth * mark / kTimeMarks, height + 15,
                         mark == kTimeMarks ? "end" : "middle", decimal(duration * mark / kTimeMarks), unit);
  }
  return fmt::format("<svg viewBox='0 0 {} {}' role='img'>\n{}{}</svg>\n", kNamesWidth + kTimeWidth + 2, height + 20,
                     body, marks);
}

std::string_view words_for(std::string_view state) {
  const auto* wait = std::ranges::find(kWaits, state, &WaitWording::name);
  return wait == kWaits.end() ? state : wait->words;
}

/// The states are stacked. Each is drawn down to the track's floor, so the topmost comes first.
std::string stacked_track(const OverviewTrack& track, double floor) {
  std::vector<double> heights(track.states.front().shares.size());
  const double step = kTimeWidth / static_cast<double>(heights.size());
  std::string layers;
  for (const auto& [name, shares] : track.states) {
    std::string outline = fmt::format("M{} {}", kNamesWidth, floor);
    for (std::size_t stretch = 0; stretch < heights.size(); ++stretch) {
      heights[stretch] += shares[stretch] * kTrackHeight;
      outline += fmt::format("V{:.1f}h{:.3f}", floor - heights[stretch], step);
    }
    layers.insert(0, fmt::format("<path class='state {}' d='{}V{}z'><title>{}: {}</title></path>\n", name, outline,
                                 floor, escaped(track.name), words_for(name)));
  }
  return fmt::format("<text x='0' y='{}'>{}</text><path class='rule' d='M{} {}h{}'/>\n{}", floor - kTrackHeight / 2 + 4,
                     escaped(track.name), kNamesWidth, floor, kTimeWidth, layers);
}

}  // namespace

std::string overview_section(const Result& result, const Timeline& timeline) {
  if (!result.overview) return "";
  const Overview& overview = *result.overview;
  std::string body;
  std::vector<std::string> states;
  double floor = 0;
  for (const OverviewTrack& track : overview.tracks) {
    floor += kTrackHeight + kTrackGap;
    body += stacked_track(track, floor);
    for (const auto& state : track.states) append_new(states, {std::string(state.name)});
  }
  if (timeline.begin < overview.cycles) {
    body += fmt::format("<rect class='window' x='{:.1f}' y='1' width='{:.1f}' height='{}'/>\n",
                        kNamesWidth + kTimeWidth * ratio(timeline.begin, overview.cycles),
                        kTimeWidth * ratio(std::min(timeline.end, overview.cycles) - timeline.begin, overview.cycles),
                        floor);
  }
  std::string legend;
  for (const std::string& state : states) {
    if (state != "busy")
      legend += fmt::format("<span class='key {0}' title='{1}'>{0}</span>\n", state, words_for(state));
  }
  return section_html(
      "id='overview' class='wide'", "What the warps wait for, on the SM that ends last",
      fmt::format(
          "<p>{}</p>\n{}<p class='aside'>{}The frame marks the timeline below, and --window moves it. wgmma and "
          "copies are drawn as early as their units could take them.</p>\n",
          legend, picture_over_time(body, floor, static_cast<double>(overview.cycles), "cycles"),
          overview.cycles < result.cycles ? fmt::format("These stand for all {}. ", counted(result.cycles, "cycle"))
                                          : ""));
}

std::string blocks_section(const Result& result) {
  if (!result.overview) return "";
  const Overview& overview = *result.overview;
  const int slots = std::ranges::max(overview.blocks, {}, &BlockRun::slot).slot + 1;
  const double sm_height = kSmsHeight / overview.sms;
  std::map<std::pair<int, int>, int> runs_in_slot;
  std::string body = fmt::format(
      "<rect class='rule' x='{0}' y='0' width='{1}' height='{2}'/><g text-anchor='end'><text x='{3}' y='11'>SM 0</text>"
      "<text x='{3}' y='{2}'>SM {4}</text></g>\n",
      kNamesWidth, kTimeWidth, kSmsHeight, kNamesWidth - 8, overview.sms - 1);
  for (const BlockRun& run : overview.blocks) {
    body += fmt::format(
        "<rect class='mark{}' x='{:.1f}' y='{:.2f}' width='{:.1f}' height='{:.2f}'><title>SM {}: block "
        "{}{}</title></rect>\n",
        runs_in_slot[{run.sm, run.slot}]++ % 2 == 1 ? " odd" : "", kNamesWidth + kTimeWidth * run.begin,
        sm_height * (run.sm + ratio(run.slot, slots)), kTimeWidth * (run.end - run.begin), sm_height / slots, run.sm,
        run.first_block, run.blocks > 1 ? fmt::format(" and {} more", run.blocks - 1) : "");
  }
  return section_html("id='blocks' class='wide'", "Blocks on the SMs",
                      picture_over_time(body, kSmsHeight, result.microseconds, "us") +
                          "<p class='aside'>Blocks that follow each other differ in shade, and empty space is an idle "
                          "SM. The times are those of the schedule's estimate.</p>\n");
}

}  // namespace smsp
