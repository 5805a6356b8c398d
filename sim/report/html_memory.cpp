// The roofline and the memory chart.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "report/html_parts.hpp"
#include "report/launch.hpp"
#include "report/markup.hpp"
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

/// In TB/s, which times an intensity gives TFLOP/s.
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

std::string roof_of(const LogAxis& x, const LogAxis& y, double bandwidth, double peak, bool is_l2) {
  const double start = std::max(std::pow(10, x.lowest), std::pow(10, y.lowest) / bandwidth);
  return fmt::format("<path class='roof' {} d='M{:.1f} {:.1f}L{:.1f} {:.1f}H{}'/>\n",
                     is_l2 ? "stroke-dasharray='5 4'" : "", x.at(start), y.at(start * bandwidth),
                     x.at(peak / bandwidth), y.at(peak), x.to);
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
  const Result* first = nullptr;
  std::array<double, 2> bandwidths{};  // of device memory and of L2
  for (const auto& [name, result] : launches) {
    if (teraflops_of(*result) == 0) continue;
    if (first == nullptr) first = result;
    for (const MemoryTraffic& level : result->memory) {
      if (!is_chip_wide(level.level) || level.bytes == 0) continue;
      const bool is_l2 = level.level == "l2";
      points.push_back({name, is_l2, 1000 * teraflops_of(*result) / level.gigabytes_per_second, teraflops_of(*result)});
      double& bandwidth = bandwidths.at(is_l2 ? 1 : 0);
      if (bandwidth == 0) bandwidth = peak_bandwidth(*result, level);
    }
  }
  if (first == nullptr || points.empty()) return "";
  const Arithmetic& arithmetic = first->arithmetic.front();
  const double peak = arithmetic.peak_teraflops;
  auto [least, most] = std::pair(std::ranges::min(points, {}, &RooflinePoint::intensity).intensity,
                                 std::ranges::max(points, {}, &RooflinePoint::intensity).intensity);
  for (const double bandwidth : bandwidths) {
    if (bandwidth > 0)
      std::tie(least, most) = std::pair(std::min(least, peak / bandwidth / 4), std::max(most, peak / bandwidth));
  }
  const auto [slowest, fastest] = std::ranges::minmax(points, {}, &RooflinePoint::teraflops);
  const LogAxis x = LogAxis::around(least, most, 50, 560);
  const LogAxis y = LogAxis::around(std::min(slowest.teraflops, peak / 4), std::max(fastest.teraflops, peak), 220, 22);
  std::string svg = roofline_grid(x, y);
  for (std::size_t level = 0; level < bandwidths.size(); ++level) {
    if (bandwidths[level] > 0) svg += roof_of(x, y, bandwidths[level], peak, level == 1);
  }
  for (const RooflinePoint& point : points) svg += dot_of(x, y, point);
  return section_html(
      "id='roofline' class='chart'", "Roofline",
      fmt::format(
          "<svg viewBox='0 0 580 258' role='img'>\n{}</svg>\n<p class='aside'>{}{}The top is {} {} TFLOP/s.</p>\n", svg,
          bandwidths[0] > 0 ? "The solid roof and the full dot are for device memory. " : "",
          bandwidths[1] > 0 ? "The dashed roof and the hollow dot are for L2. " : "", decimal(peak),
          escaped(arithmetic.kind)));
}

std::string memory_section(const Result& result) {
  if (result.memory.empty()) return "";
  return section_html(
      "id='memory' class='chart'", "Memory chart",
      fmt::format("<svg viewBox='0 0 582 210' role='img'>\n{}{}{}{}{}</svg>\n<p class='aside'>Bytes "
                  "read and written on the whole GPU, and their share of the peak. Each level counts whole sectors or "
                  "wavefronts, and L2 also serves TMA, which bypasses L1.</p>\n",
                  unit_box(1, 10, 190, "SMs", ""), level_html(result, "l1", "L1", 165, 10, 88),
                  level_html(result, "shared_memory", "Shared", 165, 112, 88),
                  level_html(result, "l2", "L2", 329, 10, 88),
                  level_html(result, "device_memory", "Device", 493, 10, 88)));
}

}  // namespace smsp
