#include "report/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/text.hpp"
#include "support/kernel_labels.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"
#include "timing/sm/base/stall.hpp"

namespace smsp {
namespace {

constexpr char kDualIssue = '2';
constexpr std::size_t kRulerStep = 5;

/// One character for each cycle.
struct ChartRow {
  std::string name;
  std::string cells;
};

std::string kernel_letter(std::size_t kernel) {
  constexpr std::size_t kLetters = 26;
  return (kernel < kLetters ? "" : kernel_letter(kernel / kLetters - 1)) + static_cast<char>('A' + kernel % kLetters);
}

std::vector<ChartRow> rows_of(const Result& result, const Timeline& timeline, const SubPartitionTracks& tracks) {
  std::vector<ChartRow> rows;
  for (const WarpTrack& warp : tracks.warps) {
    std::string cells(timeline.end - timeline.begin, ' ');
    for (const Span& span : warp.spans) {
      const auto first = cells.begin() + (span.begin - timeline.begin);
      std::fill_n(first, span.end - span.begin, *first == ' ' ? letter_of(span.reason) : kDualIssue);
    }
    rows.push_back({warp_name(result, warp), std::move(cells)});
  }
  for (const UnitTrack& unit : tracks.units) {
    auto& cells = rows.emplace_back(ChartRow{unit.name}).cells;
    for (const int busy : unit.busy) cells += static_cast<char>('0' + std::min(busy, 9));
  }
  return rows;
}

std::string ruler(std::int64_t first, std::size_t cycles) {
  const std::size_t step = first < 100'000'000 ? kRulerStep : 2 * kRulerStep;
  std::string marks;
  for (std::size_t cycle = 0; cycle < cycles; cycle += step) marks += fmt::format("{:<{}}", first + cycle, 2 * step);
  return marks.erase(marks.find_last_not_of(' ') + 1);
}

/// A long window is cut into bands that fit the page.
void add_bands(Document& document, const std::vector<ChartRow>& rows, std::int64_t begin) {
  std::size_t margin = std::string_view("cycle").size();
  for (const ChartRow& row : rows) margin = std::max(margin, row.name.size());
  margin = std::min(margin, kTextColumns / 2) + 2;
  const std::size_t band = (kTextColumns - 2 - margin) / (4 * kRulerStep) * 2 * kRulerStep;
  const std::size_t cycles = rows.front().cells.size();
  for (std::size_t first = 0; first < cycles; first += band) {
    Drawing drawing;
    const auto marks = ruler(begin + static_cast<std::int64_t>(first), std::min(band, cycles - first));
    drawing.lines.push_back(fmt::format("{:{}}{}", "cycle", margin, marks));
    for (const ChartRow& row : rows) {
      auto& line = drawing.lines.emplace_back(fmt::format("{:{}}", row.name, margin));
      for (const char cell : row.cells.substr(first, band)) line += {cell, ' '};
    }
    document.add(std::move(drawing));
  }
}

std::string describe_activity(const SubPartitionTracks& tracks) {
  std::vector<std::string> shares;
  for (const UnitTrack& unit : tracks.units) {
    const auto idle = std::count(unit.busy.begin(), unit.busy.end(), 0);
    shares.push_back(fmt::format("{} {}", unit.name, percent(1 - ratio(idle, unit.busy.size()), 0)));
  }
  return joined(shares, ", ");
}

bool look_alike(const std::vector<ChartRow>& a, const std::vector<ChartRow>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](const ChartRow& x, const ChartRow& y) { return x.cells == y.cells; });
}

}  // namespace

char letter_of(std::string_view reason) {
  return kStallLetters.at(std::find(kStallNames.begin(), kStallNames.end(), reason) - kStallNames.begin());
}

std::string warp_name(const Result& result, const WarpTrack& warp) {
  const auto& occupancy = result.kernels[warp.kernel].occupancy;
  return fmt::format("{}{}warp {}", result.kernels.size() > 1 ? kernel_letter(warp.kernel) + " " : "",
                     occupancy && occupancy->blocks > 1 ? fmt::format("block {} ", warp.block) : "", warp.warp);
}

std::string kernel_letters(const Result& result) {
  if (result.kernels.size() == 1) return "";
  std::vector<std::string> sentences;
  sentences.reserve(result.kernels.size());
  for (const KernelResult& kernel : result.kernels) {
    sentences.push_back(fmt::format("Kernel {} is {}.", kernel_letter(sentences.size()), kernel_title(kernel.name)));
  }
  return joined(sentences, " ");
}

std::vector<std::string_view> reasons_in(const Timeline& timeline) {
  std::set<std::string_view> seen;
  for (const auto& tracks : timeline.sub_partitions) {
    for (const WarpTrack& warp : tracks.warps) {
      for (const Span& span : warp.spans) seen.insert(span.reason);
    }
  }
  std::vector<std::string_view> reasons(kStallNames.begin(), kStallNames.end());
  std::erase_if(reasons, [&](std::string_view reason) { return !seen.contains(reason); });
  return reasons;
}

void add_chart(Document& document, const Result& result, const Timeline& timeline) {
  document.heading(fmt::format("Timeline of cycles {}..{}", timeline.begin, timeline.end - 1));
  std::vector<std::vector<ChartRow>> charts;
  bool dual_issue = false;
  for (const auto& tracks : timeline.sub_partitions) {
    const auto& rows = charts.emplace_back(rows_of(result, timeline, tracks));
    for (std::size_t warp = 0; warp < tracks.warps.size(); ++warp) {
      dual_issue |= rows[warp].cells.find(kDualIssue) != std::string::npos;
    }
  }
  for (std::size_t first = 0, end = 0; first < charts.size(); first = end) {
    while (end < charts.size() && look_alike(charts[first], charts[end])) ++end;
    const auto& tracks = timeline.sub_partitions[first];
    std::vector<std::string> twins;
    for (auto twin = first + 1; twin < end; ++twin)
      twins.push_back(std::to_string(timeline.sub_partitions[twin].index));
    document.say(fmt::format("Sub-partition {}{}: {}", tracks.index,
                             twins.empty() ? "" : fmt::format(" (and likewise {})", listed(twins)),
                             describe_activity(tracks)));
    add_bands(document, charts[first], timeline.begin);
  }

  std::vector<std::string> legend;
  for (const auto reason : reasons_in(timeline)) legend.push_back(fmt::format("{}={}", letter_of(reason), reason));
  if (dual_issue) legend.push_back(fmt::format("{}=dual issue", kDualIssue));
  document.aside(joined(legend, "  "));
  document.aside("Rows below the warps count the instructions that issue, and that hold each pipe. " +
                 kernel_letters(result));
}

}  // namespace smsp
