// The roofline and the memory chart.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "report/launch.hpp"
#include "report/markup.hpp"
#include "report/page/parts.hpp"
#include "study/metrics/figures.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

/// Whole powers of ten, laid out between two coordinates.
struct LogAxis {
  int lowest = 0;
  int highest = 1;
  double from = 0;
  double to = 1;

  static LogAxis around(double least, double most, double from, double to) {
    return {static_cast<int>(std::floor(std::log10(least / 1.5))), static_cast<int>(std::ceil(std::log10(most * 1.2))),
            from, to};
  }
  [[nodiscard]] double at(double value) const {
    return std::lerp(from, to, (std::log10(value) - lowest) / (highest - lowest));
  }
};

/// A launch against one level of memory.
struct RooflinePoint {
  std::string name;
  bool is_l2 = false;
  double intensity = 0;  ///< operations for each byte
  double teraflops = 0;
};

struct Roof {
  std::string owners;  ///< the launches that lie under it
  bool is_l2 = false;
  double bandwidth = 0;  ///< in TB/s, which times an intensity gives TFLOP/s
  double peak = 0;

  [[nodiscard]] double ridge() const { return peak / bandwidth; }
};

/// Two runs on one GPU differ a little in their clocks, and then share the higher roof.
void add_roof(std::vector<Roof>& roofs, const Roof& roof) {
  constexpr double kAlike = 0.05;
  const auto is_alike = [&](const Roof& other) {
    return other.is_l2 == roof.is_l2 && std::abs(other.bandwidth / roof.bandwidth - 1) < kAlike &&
           std::abs(other.peak / roof.peak - 1) < kAlike;
  };
  const auto same = std::ranges::find_if(roofs, is_alike);
  if (same == roofs.end()) return roofs.push_back(roof);
  *same = {same->owners + ", " + roof.owners, roof.is_l2, std::max(same->bandwidth, roof.bandwidth),
           std::max(same->peak, roof.peak)};
}

double peak_bandwidth(const Result& result, const MemoryTraffic& level) {
  return ratio(level.gigabytes_per_second / 1000, share_of(result, level.level));
}

std::string roofline_grid(const LogAxis& x, const LogAxis& y) {
  std::string svg;
  for (int power = x.lowest; power <= x.highest; ++power) {
    svg += fmt::format(
        "<path class='rule' d='M{0:.1f} {1}V{2}'/><text class='dim' x='{0:.1f}' y='{3}' "
        "text-anchor='middle'>{4:g}</text>\n",
        x.at(std::pow(10, power)), y.from, y.to, y.from + 15, std::pow(10, power));
  }
  for (int power = y.lowest; power <= y.highest; ++power) {
    svg += fmt::format(
        "<path class='rule' d='M{1} {0:.1f}H{2}'/><text class='dim' x='{3}' y='{0:.1f}' dy='4' "
        "text-anchor='end'>{4:g}</text>\n",
        y.at(std::pow(10, power)), x.from, x.to, x.from - 5, std::pow(10, power));
  }
  return svg +
         fmt::format(
             "<text x='{}' y='{}' text-anchor='middle'>FLOP for each byte</text><text x='4' y='11'>TFLOP/s</text>\n",
             (x.from + x.to) / 2, y.from + 32);
}

/// Its owners' names stand at its ridge, since the flat parts of two roofs may be one line.
std::string roof_of(const LogAxis& x, const LogAxis& y, const Roof& roof) {
  const double start = std::max(std::pow(10, x.lowest), std::pow(10, y.lowest) / roof.bandwidth);
  return fmt::format(
      "<path class='roof' {0} d='M{1:.1f} {2:.1f}L{3:.1f} {4:.1f}H{5}'/>"
      "<text class='dim' x='{3:.1f}' y='{4:.1f}' dy='-4' text-anchor='middle'>{6}</text>\n",
      roof.is_l2 ? "stroke-dasharray='5 4'" : "", x.at(start), y.at(start * roof.bandwidth), x.at(roof.ridge()),
      y.at(roof.peak), x.to, escaped(roof.owners));
}

std::string dot_of(const LogAxis& x, const LogAxis& y, const RooflinePoint& point) {
  return fmt::format(
      "<circle class='{0}' cx='{1:.1f}' cy='{2:.1f}' r='5'><title>{3} {4} TFLOP/s, {5} FLOP for each byte of "
      "{6}</title>"
      "</circle><text x='{1:.1f}' y='{2:.1f}' dy='18' text-anchor='middle'>{3}</text>\n",
      point.is_l2 ? "box" : "mark", x.at(point.intensity), y.at(point.teraflops), escaped(point.name),
      decimal(point.teraflops), decimal(point.intensity), point.is_l2 ? "L2" : "device memory");
}

std::string unit_box(int x, int y, int height, std::string_view name, std::string_view note) {
  return fmt::format(
      "<rect class='box' x='{0}' y='{1}' width='86' height='{2}' rx='6'/><text x='{3}' y='{4}' text-anchor='middle' "
      "font-weight='600'>{5}</text><text class='dim' x='{3}' y='{4}' dy='16' text-anchor='middle'>{6}</text>\n",
      x, y, height, x + 43, y + height / 2 - (note.empty() ? -4 : 4), name, note);
}

/// The link that leads to a level is as thick as its share of the peak.
std::string level_html(const Result& result, std::string_view name, std::string_view title, int x, int y, int height) {
  const auto level = std::ranges::find(result.memory, name, &MemoryTraffic::level);
  if (level == result.memory.end()) return "";
  const double share = share_of(result, name);
  return fmt::format(
             "<path class='flow' d='M{0} {1}h-78' stroke-width='{2:.1f}'/><g text-anchor='middle'><text x='{3}' "
             "y='{1}' "
             "dy='-16'>{4}</text><text class='dim' x='{3}' y='{1}' dy='25'>{5}</text></g>\n",
             x, y + height / 2, 1 + 20 * share, x - 39, bytes_in_words(level->bytes), percent(share, 0)) +
         unit_box(x, y, height, title, level->hit_rate ? percent(*level->hit_rate, 0) + " hit" : "");
}

}  // namespace

std::string roofline_section(std::span<const NamedResult> launches) {
  std::vector<RooflinePoint> points;
  std::vector<Roof> roofs;
  std::vector<std::string> tops;
  for (const auto& [name, result] : launches) {
    const double teraflops = teraflops_of(*result);
    if (teraflops == 0) continue;
    const Arithmetic top = std::ranges::max(result->arithmetic, {}, &Arithmetic::peak_teraflops);
    tops.push_back(
        fmt::format("{} {} TFLOP/s{}{}", decimal(top.peak_teraflops), top.kind, name.empty() ? "" : " for ", name));
    for (const MemoryTraffic& level : result->memory) {
      if (!is_chip_wide(level.level) || level.bytes == 0) continue;
      const bool is_l2 = level.level == "l2";
      points.push_back({name, is_l2, 1000 * teraflops / level.gigabytes_per_second, teraflops});
      add_roof(roofs, {name, is_l2, peak_bandwidth(*result, level), top.peak_teraflops});
    }
  }
  if (points.empty()) return "";
  const auto [leftmost, rightmost] = std::ranges::minmax(points, {}, &RooflinePoint::intensity);
  const auto [slowest, fastest] = std::ranges::minmax(points, {}, &RooflinePoint::teraflops);
  const auto [first_ridge, last_ridge] = std::ranges::minmax(roofs, {}, &Roof::ridge);
  const auto [lowest, highest] = std::ranges::minmax(roofs, {}, &Roof::peak);
  const LogAxis x = LogAxis::around(std::min(leftmost.intensity, first_ridge.ridge() / 4),
                                    std::max(rightmost.intensity, last_ridge.ridge()), 50, 560);
  const LogAxis y =
      LogAxis::around(std::min(slowest.teraflops, lowest.peak / 4), std::max(fastest.teraflops, highest.peak), 220, 22);
  std::string svg = roofline_grid(x, y);
  for (const Roof& roof : roofs) svg += roof_of(x, y, roof);
  for (const RooflinePoint& point : points) svg += dot_of(x, y, point);
  return section_html(
      "class='chart roofline'", "Roofline",
      fmt::format("<svg viewBox='0 0 580 258' role='img'>\n{}</svg>\n<p class='aside'>{}{}The top is {}.</p>\n", svg,
                  std::ranges::all_of(roofs, &Roof::is_l2) ? "" : "A solid roof and a full dot are for device memory. ",
                  std::ranges::any_of(roofs, &Roof::is_l2) ? "A dashed roof and a hollow dot are for L2. " : "",
                  escaped(listed(tops))));
}

std::string memory_section(const Result& result) {
  if (result.memory.empty()) return "";
  return section_html(
      "class='chart memory'", "Memory chart",
      fmt::format("<svg viewBox='0 0 582 210' role='img'>\n{}{}{}{}{}</svg>\n<p class='aside'>Bytes "
                  "read and written on the whole GPU, and their share of the peak. Each level counts whole sectors or "
                  "wavefronts, and L2 also serves TMA, which bypasses L1.</p>\n",
                  unit_box(1, 10, 190, "SMs", ""), level_html(result, "l1", "L1", 165, 10, 88),
                  level_html(result, "shared_memory", "Shared", 165, 112, 88),
                  level_html(result, "l2", "L2", 329, 10, 88),
                  level_html(result, "device_memory", "Device", 493, 10, 88)));
}

}  // namespace smsp
