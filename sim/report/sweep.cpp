#include "report/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/launch.hpp"
#include "report/markup.hpp"
#include "report/summary.hpp"
#include "study/metrics/figures.hpp"
#include "support/kernel_labels.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"
#include "timing/sm/base/stall.hpp"

namespace smsp {
namespace {

bool is_whole_number(std::string_view text) {
  return !text.empty() && text.size() < 16 && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string kernel_names(const Result& result) {
  std::vector<std::string> names;
  names.reserve(result.kernels.size());
  for (const KernelResult& kernel : result.kernels) names.push_back(kernel.name);
  return listed(names);
}

std::string sweep_title(const Sweep& sweep) {
  const Result& first = sweep.points.front().result;
  const auto is_same = [&](const SweepPoint& point) { return kernel_names(point.result) == kernel_names(first); };
  return fmt::format("{} on {}",
                     std::ranges::all_of(sweep.points, is_same) ? kernel_title(kernel_names(first)) : "Kernels",
                     first.arch);
}

std::string curve_verdict(const Curve& curve) {
  return curve.name.empty() ? curve.verdict : fmt::format("With {}: {}", curve.name, curve.verdict);
}

std::string speeds_or_cycles(const Result& result) {
  if (const auto cycles = steady_cycles(result)) return fmt::format("{:.2f}", *cycles);
  if (result.kernels.size() == 1) return grouped(result.cycles);
  std::vector<std::string> speeds;
  speeds.reserve(result.kernels.size());
  for (const auto& kernel : result.kernels) speeds.push_back(fmt::format("{:.2f}", kernel.relative_speed.value_or(1)));
  return joined(speeds, " ");
}

Table sweep_table(const Sweep& sweep) {
  const Result& first = sweep.points.front().result;
  const char* const whole_run = first.kernels.size() == 1 ? "cycles" : "relative speeds";
  Table table{{{sweep.keys[sweep.curve_key]},
               {steady_cycles(first) ? "cycles/iteration" : whole_run},
               {"IPC"},
               {"speed-up"},
               {"issue"},
               {"busiest pipe", Column::Kind::label},
               {"main stall", Column::Kind::label}}};
  for (const Curve& curve : sweep.curves) {
    for (std::size_t index = curve.first; index < curve.first + curve.size; ++index) {
      const auto& [values, result] = sweep.points[index];
      const PipeUse* pipe = busiest_pipe(result);
      const StallCount* stall = leading_stall(result.stalls);
      Row& row = table.add({values[sweep.curve_key], speeds_or_cycles(result), fmt::format("{:.2f}", result.ipc),
                            fmt::format("{:.2f}x", ratio(result.ipc, first.ipc)), percent(result.issue_active, 0),
                            pipe == nullptr ? "" : pipe->name + " " + percent(pipe->utilization, 0),
                            stall == nullptr ? "" : std::string(stall->reason)});
      if (index == curve.first) row.caption = curve.name;
    }
  }
  return table;
}

std::string unit_of_time(const Sweep& sweep) {
  const Result& first = sweep.points.front().result;
  if (first.gpu) return "us";
  return steady_cycles(first) ? "cycles per iteration" : "cycles";
}

void add_ranked_points(Document& document, const Sweep& sweep) {
  const SweepPoint& best = sweep.points[sweep.ranking.front()];
  document.answer(fmt::format("Fastest: {}, with {} {}", describe_point(sweep, best), decimal(time_of_point(best)),
                              unit_of_time(sweep)));
  document.say(best.result.verdict);
  Table table{{{"rank"}, {"point", Column::Kind::text}, {unit_of_time(sweep)}, {"slower"}}};
  if (best.result.gpu) {
    table.columns.insert(table.columns.end(),
                         {{"waves"}, {"busiest", Column::Kind::label}, {"finding", Column::Kind::label}});
  }
  for (const std::size_t index : sweep.ranking) {
    const SweepPoint& point = sweep.points[index];
    Row& row =
        table.add({std::to_string(table.rows.size() + 1), describe_point(sweep, point), decimal(time_of_point(point)),
                   fmt::format("{:.2f}x", ratio(time_of_point(point), time_of_point(best)))});
    if (const auto& gpu = point.result.gpu) {
      const Throughput busiest = busiest_resource(point.result);
      row.cells.insert(row.cells.end(),
                       {decimal(gpu->waves), resource_label(busiest.resource) + " " + percent(busiest.share, 0),
                        point.result.findings.empty() ? "" : point.result.findings.front().kind});
    }
  }
  document.heading(counted(sweep.points.size(), "point") + ", the fastest first");
  document.add(std::move(table));
}

void add_curves(Document& document, const Sweep& sweep) {
  for (const Curve& curve : sweep.curves) document.answer(curve_verdict(curve));
  if (const auto knee = sweep.curves.front().flat_from; knee && sweep.curves.size() == 1) {
    document.say(sweep.points[*knee].result.verdict);
  }
  document.heading(counted(sweep.points.size(), "point"));
  document.add(sweep_table(sweep));
}

/// A spreadsheet would run text that starts like a formula, even inside quotes.
std::string csv_field(std::string_view given) {
  const std::string text = printable(given);
  const bool formula = text.find_first_of("=+-@ ") == 0;
  if (!formula && text.find_first_of(",;\"") == std::string::npos) return std::string(text);
  std::string field = formula ? "\"'" : "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

/// Column names and their values.
using CsvRecord = std::vector<std::pair<std::string, std::string>>;

CsvRecord csv_record(const Sweep& sweep, const SweepPoint& point, const std::vector<std::string>& pipes) {
  const Result& result = point.result;
  CsvRecord record = {{"kernel", kernel_names(result)}, {"arch", result.arch}};
  const auto put = [&](const std::string& name, double value) {
    record.emplace_back(name, fmt::format("{:.4f}", value));
  };
  for (std::size_t key = 0; key < sweep.keys.size(); ++key) {
    if (sweep.keys[key] != "kernel") record.emplace_back(sweep.keys[key], point.values[key]);
  }
  record.emplace_back("cycles", std::to_string(result.cycles));
  record.emplace_back("instructions", std::to_string(result.instructions));
  if (const auto cycles = steady_cycles(result)) put("cycles_per_iteration", *cycles);
  put("ipc", result.ipc);
  put("issued_ipc", result.issued_ipc);
  put("issue_active", result.issue_active);
  for (std::size_t kernel = 0; kernel < result.kernels.size(); ++kernel) {
    if (const auto speed = result.kernels[kernel].relative_speed) put(fmt::format("relative_speed.{}", kernel), *speed);
  }
  for (const auto& name : pipes) {
    const auto pipe =
        std::find_if(result.pipes.begin(), result.pipes.end(), [&](const auto& p) { return p.name == name; });
    put("pipe." + name, pipe == result.pipes.end() ? 0 : pipe->utilization);
  }
  for (const auto reason : kStallNames) {
    put(fmt::format("stall.{}", reason), ratio(cycles_under(result.stalls, reason), total_of(result.stalls)));
  }
  if (result.gpu) put("microseconds", result.microseconds);
  return record;
}

std::string csv_line(const CsvRecord& record, std::string CsvRecord::value_type::*side) {
  std::vector<std::string> fields;
  for (const auto& entry : record) fields.push_back(csv_field(entry.*side));
  return joined(fields, ",") + '\n';
}

}  // namespace

Document report_of(const Sweep& sweep) {
  Document document;
  document.heading(sweep_title(sweep));
  std::vector<std::string> fixed;
  for (std::size_t key = 0; key < sweep.keys.size(); ++key) {
    const std::string& value = sweep.points.front().values[key];
    const auto same = [&](const SweepPoint& point) { return point.values[key] == value; };
    if (std::all_of(sweep.points.begin(), sweep.points.end(), same)) fixed.push_back(sweep.keys[key] + "=" + value);
  }
  if (!fixed.empty()) document.aside("with " + listed(fixed));
  (sweep.by_time ? add_ranked_points : add_curves)(document, sweep);
  if (!sweep.refusals.empty()) document.heading("Points that cannot run");
  for (const std::string& refusal : sweep.refusals) document.item(refusal);
  add_assumptions(document, sweep.assumptions);
  return document;
}

std::string to_csv(const Sweep& sweep) {
  std::vector<std::string> pipes;
  for (const SweepPoint& point : sweep.points) {
    for (const PipeUse& pipe : point.result.pipes) append_new(pipes, {pipe.name});
  }
  std::string csv = csv_line(csv_record(sweep, sweep.points.front(), pipes), &CsvRecord::value_type::first);
  for (const SweepPoint& point : sweep.points) {
    csv += csv_line(csv_record(sweep, point, pipes), &CsvRecord::value_type::second);
  }
  return csv;
}

Plot plot_of(const Sweep& sweep) {
  const std::string& key = sweep.keys[sweep.curve_key];
  Plot plot{.title = sweep_title(sweep),
            .subtitle = sweep.curves.size() == 1 ? sweep.curves.front().verdict : "",
            .x_title = key == kWarpsKey ? "warps per sub-partition" : key,
            .y_title = sweep.by_time ? unit_of_time(sweep) : "IPC per SM"};
  const bool numeric = std::all_of(sweep.points.begin(), sweep.points.end(), [&](const SweepPoint& point) {
    return is_whole_number(point.values[sweep.curve_key]);
  });
  for (const Curve& curve : sweep.curves) {
    PlotSeries& series = plot.series.emplace_back(PlotSeries{.name = curve.name, .line = numeric});
    for (std::size_t index = 0; index < curve.size; ++index) {
      const SweepPoint& point = sweep.points[curve.first + index];
      const std::string& value = point.values[sweep.curve_key];
      if (!numeric) append_new(plot.x_names, {value});
      const auto position = std::ranges::find(plot.x_names, value) - plot.x_names.begin() + 1;
      const double height = sweep.by_time ? time_of_point(point) : point.result.ipc;
      series.points.push_back(
          {numeric ? std::stod(value) : static_cast<double>(position), height,
           fmt::format("{}={}: {} {:.2f}", key, value, sweep.by_time ? plot.y_title : "IPC", height)});
    }
  }
  return plot;
}

}  // namespace smsp
