#include "report/explanation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/summary.hpp"
#include "study/metrics/figures.hpp"
#include "support/kernel_labels.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr double kNoEffect = 0.005;
constexpr double kNoBound = 0.02;  // of the largest

void add_ranking(Document& document, Table table, std::vector<std::string> without_effect) {
  std::sort(without_effect.begin(), without_effect.end());
  if (!table.rows.empty()) document.add(std::move(table));
  if (!without_effect.empty()) document.aside(fmt::format("These change nothing: {}.", listed(without_effect)));
}

void add_speedups(Document& document, const std::string& title, const std::string& column,
                  const std::vector<Limit>& limits) {
  if (limits.empty()) return;
  Table table{{{column, Column::Kind::label}, {"speed-up"}, {"", Column::Kind::bar}}};
  std::vector<std::string> without_effect;
  const double full_bar = std::max(limits.front().speedup - 1, 1.0);
  for (const auto& [resource, speedup] : limits) {
    if (speedup - 1 < kNoEffect) {
      without_effect.push_back(resource);
    } else {
      table.add({resource, fmt::format("{:.2f}x", speedup), (speedup - 1) / full_bar});
    }
  }
  document.heading(title);
  add_ranking(document, std::move(table), std::move(without_effect));
}

void add_interference(Document& document, const Result& result) {
  Table table{{{"resource", Column::Kind::label}}};
  for (const KernelResult& kernel : result.kernels) table.columns.push_back({kernel_title(kernel.name)});
  std::vector<std::string> without_effect;
  for (const auto& [resource, speeds] : result.interference) {
    std::vector<Cell> cells = {resource};
    double change = 0;
    for (std::size_t kernel = 0; kernel < speeds.size(); ++kernel) {
      cells.emplace_back(fmt::format("{:.3f}", speeds[kernel]));
      change = std::max(change, std::abs(speeds[kernel] - result.kernels[kernel].relative_speed.value_or(1)));
    }
    if (change < kNoEffect) {
      without_effect.push_back(resource);
    } else {
      table.add(std::move(cells));
    }
  }
  document.heading("Relative speeds if one resource were unlimited");
  add_ranking(document, std::move(table), std::move(without_effect));
}

void add_bound_table(Document& document, const KernelResult& kernel, const Result& result) {
  if (kernel.bounds.empty()) return;
  const double longest = std::max(kernel.bounds.front().cycles, steady_cycles(result).value_or(0));
  Table table{{{"resource", Column::Kind::label}, {"at least"}, {"", Column::Kind::bar}}};
  for (const auto& [resource, cycles] : kernel.bounds) {
    if (cycles >= kNoBound * longest) table.add({resource, decimal(cycles), ratio(cycles, longest)});
  }
  document.heading(heading_for("Analytic bounds, in cycles per iteration", kernel, result));
  if (!kernel.bounded_loop.empty()) document.aside(fmt::format("For {}.", kernel.bounded_loop));
  document.add(std::move(table));
  document.aside("stall_counts is the sum of one warp's stall counts. Loads, stores and barriers have no bound here.");
}

/// An unrolled chain has the same link over and over, so a run of them gets one row.
void add_critical_cycle(Document& document, const KernelResult& kernel, const Result& result) {
  if (kernel.critical_cycle.empty()) return;
  Table table{{{"latency"}, {"address"}, {"instruction", Column::Kind::code}, {"", Column::Kind::label}}};
  const auto end = kernel.critical_cycle.end();
  for (auto link = kernel.critical_cycle.begin(); link != end;) {
    const auto next = std::find_if(
        link, end, [&](const ChainLink& other) { return other.text != link->text || other.latency != link->latency; });
    const auto run = next - link > 1 ? fmt::format("{} times, to {:#x}", next - link, (next - 1)->address) : "";
    table.add({std::to_string(link->latency), fmt::format("{:#x}", link->address), link->text, run});
    link = next;
  }
  document.heading(heading_for("Critical loop-carried dependence cycle", kernel, result));
  document.add(std::move(table));
  int cycles = 0;
  for (const ChainLink& link : kernel.critical_cycle) cycles += link.latency;
  const auto bound = std::ranges::find(kernel.bounds, "dependencies", &LowerBound::resource);
  if (bound == kernel.bounds.end() || bound->cycles == cycles) return;
  document.aside(fmt::format("One pass through this chain takes {}, and an iteration has {} of them.",
                             counted(cycles, "cycle"), decimal(bound->cycles / cycles)));
}

}  // namespace

void add_limits(Document& document, const Result& result) {
  if (!result.interference.empty()) add_interference(document, result);
  add_speedups(document, "Speed-up if one resource were unlimited", "resource", result.limits);
  if (result.noise >= kNoEffect) {
    document.aside(fmt::format("A gain under {} is within this run's noise, and counts as none.",
                               percent(result.noise.value_or(0))));
  }
  std::vector<Limit> pairs;
  pairs.reserve(result.pairs.size());
  for (const LimitPair& pair : result.pairs) pairs.push_back({listed(pair.resources), pair.speedup});
  add_speedups(document, "Speed-up if two resources were unlimited together", "resources", pairs);
  add_speedups(document, "Speed-up from the grid and the memory system", "with ideal", result.what_ifs);
}

void add_bounds(Document& document, const Result& result) {
  for (const KernelResult& kernel : result.kernels) {
    add_bound_table(document, kernel, result);
    add_critical_cycle(document, kernel, result);
  }
}

}  // namespace smsp
