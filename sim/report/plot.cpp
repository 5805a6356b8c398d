#include "report/plot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/markup.hpp"

namespace smsp {
namespace {

constexpr int kPlotWidth = 760;
constexpr int kPlotLeft = 70;
constexpr int kPlotRight = 730;
constexpr int kPlotTop = 70;
constexpr int kPlotBottom = 400;
constexpr int kLegendTop = 465;
constexpr int kLegendRow = 20;
constexpr int kLegendLetter = 8;

constexpr std::array<std::string_view, 10> kSeriesColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                                             "#56b4e9", "#7a4fb5", "#8c564b", "#555555", "#a3a500"};

/// Runs from 0 to `ticks` times `step`.
struct Axis {
  double step = 1;
  int ticks = 1;

  [[nodiscard]] double coordinate_of(double value, int from, int to) const {
    return from + (to - from) * value / (step * ticks);
  }
};

/// At most ten steps of 1, 2 or 5 times a power of ten.
Axis axis_for(const Plot& plot, double PlotPoint::*coordinate) {
  double highest = 1e-3;
  bool whole = true;
  for (const auto& series : plot.series) {
    for (const auto& point : series.points) {
      highest = std::max(highest, point.*coordinate);
      whole &= point.*coordinate == std::floor(point.*coordinate);
    }
  }
  const double power = std::pow(10, std::floor(std::log10(highest / 10)));
  double step = 10 * power;
  for (const double factor : {5, 2, 1}) step = highest <= 10 * factor * power ? factor * power : step;
  if (whole) step = std::max(step, 1.0);
  return {step, static_cast<int>(std::ceil(highest / step))};
}

std::string svg_text(double x, double y, std::string_view attributes, std::string_view text) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, escaped(text));
}

std::string draw_frame(const Plot& plot, const Axis& x, const Axis& y) {
  std::string svg = svg_text(kPlotLeft, 28, "font-size='17' font-weight='bold'", plot.title) +
                    svg_text(kPlotLeft, 50, "fill='#555'", plot.subtitle);
  for (int tick = 0; tick <= y.ticks; ++tick) {
    const double at = y.coordinate_of(tick * y.step, kPlotBottom, kPlotTop);
    svg += fmt::format("<path d='M{} {:.1f}H{}' stroke='{}'/>\n", kPlotLeft, at, kPlotRight,
                       tick > 0 ? "#e4e4e4" : "#555");
    svg += svg_text(kPlotLeft - 8, at + 4, "text-anchor='end'", fmt::format("{:g}", tick * y.step));
  }
  for (int tick = 0; tick <= x.ticks; ++tick) {
    auto name = fmt::format("{:g}", tick * x.step);
    if (!plot.x_names.empty()) name = tick > 0 && tick < x.ticks ? plot.x_names[tick - 1] : "";
    svg +=
        svg_text(x.coordinate_of(tick * x.step, kPlotLeft, kPlotRight), kPlotBottom + 18, "text-anchor='middle'", name);
  }
  return svg + svg_text((kPlotLeft + kPlotRight) / 2.0, kPlotBottom + 40, "text-anchor='middle'", plot.x_title) +
         svg_text(-(kPlotTop + kPlotBottom) / 2.0, 22, "text-anchor='middle' transform='rotate(-90)'", plot.y_title);
}

std::string draw_series(const PlotSeries& series, std::string_view colour, const Axis& x, const Axis& y) {
  std::string corners;
  std::string dots;
  for (const auto& point : series.points) {
    const double across = x.coordinate_of(point.x, kPlotLeft, kPlotRight);
    const double down = y.coordinate_of(point.y, kPlotBottom, kPlotTop);
    corners += fmt::format("{:.1f},{:.1f} ", across, down);
    dots += fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3.5' fill='{}'><title>{}</title></circle>\n", across, down,
                        colour, escaped(point.label));
  }
  const auto line = fmt::format("<polyline points='{}' fill='none' stroke='{}' stroke-width='2'/>\n", corners, colour);
  return (series.line ? line : "") + (series.dots ? dots : "");
}

}  // namespace

std::string to_svg(const Plot& plot) {
  const Axis x =
      plot.x_names.empty() ? axis_for(plot, &PlotPoint::x) : Axis{1, static_cast<int>(plot.x_names.size()) + 1};
  const Axis y = axis_for(plot, &PlotPoint::y);
  std::string body = draw_frame(plot, x, y);
  int legend_x = kPlotLeft;
  int legend_y = kLegendTop;
  for (std::size_t index = 0; index < plot.series.size(); ++index) {
    const PlotSeries& series = plot.series[index];
    const auto colour = kSeriesColours[index % kSeriesColours.size()];
    body += draw_series(series, colour, x, y);
    if (series.name.empty()) continue;
    const int width = kLegendLetter * static_cast<int>(series.name.size() + 3);
    if (legend_x > kPlotLeft && legend_x + width > kPlotRight) {
      legend_x = kPlotLeft;
      legend_y += kLegendRow;
    }
    body += fmt::format("<rect x='{}' y='{}' width='10' height='10' fill='{}'/>\n", legend_x, legend_y - 10, colour) +
            svg_text(legend_x + 15, legend_y, "", series.name);
    legend_x += width;
  }
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n{2}</svg>\n",
      kPlotWidth, legend_y + 15, body);
}

}  // namespace smsp
