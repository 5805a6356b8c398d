#include "report/validation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::size_t kWorstCasesShown = 10;
constexpr int kValidationSchema = 1;

std::string with_kernels(std::optional<double> error, int kernels) {
  return error ? fmt::format("{} ({})", percent(*error, 2), kernels) : "-";
}

std::string verdict_on(const Validation& validation) {
  std::vector<std::string> missed;
  std::vector<std::string> unchecked;
  for (const GroupScore& group : validation.groups) {
    if (!group.passed()) missed.push_back(group.name);
    if (!group.threshold) unchecked.push_back(group.name);
  }
  if (!missed.empty()) return fmt::format("Past a threshold, or with a case that failed: {}.", listed(missed));
  if (unchecked.empty()) return "Every group and every case is within its thresholds.";
  if (unchecked.size() == validation.groups.size()) return "Every case ran. The folder sets no thresholds.";
  return fmt::format("Nothing is past a threshold, but none is set for {}.", listed(unchecked));
}

Table table_of_groups(const Validation& validation) {
  Table table{{{"group", Column::Kind::label},
               {"cases"},
               {"kernels"},
               {"error"},
               {"limit"},
               {"new kernels"},
               {"new shapes"},
               {"worst"},
               {"time"},
               {"stall mix"},
               {"limit"},
               {"counts off"},
               {"", Column::Kind::label}}};
  for (const GroupScore& group : validation.groups) {
    const auto& limit = group.threshold;
    table.add({group.name, grouped(group.cases), grouped(group.kernels), percent(group.error, 2),
               limit ? percent(limit->error, 2) : "-", with_kernels(group.new_kernel_error, group.new_kernels),
               with_kernels(group.new_shape_error, group.new_shape_kernels), percent(group.worst_error),
               group.time_error ? percent(*group.time_error) : "-", group.stall_mix ? percent(*group.stall_mix) : "-",
               limit && group.stall_mix ? percent(limit->stall_mix) : "-", grouped(group.counts_off),
               group.passed() ? "" : "MISSED"});
  }
  return table;
}

Table table_of_worst(const Validation& validation) {
  Table table{{{"case", Column::Kind::text}, {"error"}, {"in", Column::Kind::label}, {"model"}, {"measured"}}};
  for (const CaseScore& score : validation.cases) {
    if (score.held_out || !score.failure.empty() || table.rows.size() == kWorstCasesShown) continue;
    table.add({score.id, percent(score.error), score.pair ? "relative speed" : "IPC",
               fmt::format("{:.3f}", score.model), fmt::format("{:.3f}", score.measured)});
  }
  return table;
}

nlohmann::ordered_json group_as_json(const GroupScore& group) {
  nlohmann::ordered_json object = {{"name", group.name},
                                   {"passed", group.passed()},
                                   {"cases", group.cases},
                                   {"held_out_cases", group.held_out_cases},
                                   {"kernels", group.kernels},
                                   {"tuning_kernels", group.tuning_kernels},
                                   {"held_out_kernels", group.held_out_kernels},
                                   {"new_kernels", group.new_kernels},
                                   {"new_shape_kernels", group.new_shape_kernels},
                                   {"cases_past_limit", group.cases_past_limit},
                                   {"failures", group.failures},
                                   {"counts_off", group.counts_off},
                                   {"error", group.error},
                                   {"median_error", group.median_error},
                                   {"worst_error", group.worst_error}};
  if (group.tuning_error) object["tuning_error"] = *group.tuning_error;
  if (group.held_out_error) object["held_out_error"] = *group.held_out_error;
  if (group.new_kernel_error) object["new_kernel_error"] = *group.new_kernel_error;
  if (group.new_shape_error) object["new_shape_error"] = *group.new_shape_error;
  if (group.stall_mix) object["stall_mix"] = *group.stall_mix;
  if (group.time_error) object["time_error"] = *group.time_error;
  if (const auto& limit = group.threshold) {
    object["threshold"] = {{"error", limit->error}, {"stall_mix", limit->stall_mix}, {"counts_off", limit->counts_off}};
    if (limit->time_error) object["threshold"]["time_error"] = *limit->time_error;
  }
  return object;
}

nlohmann::ordered_json case_as_json(const CaseScore& score) {
  nlohmann::ordered_json object = {{"id", score.id}, {"group", score.group}, {"error", score.error}};
  if (score.limit) object["limit"] = *score.limit;
  if (!score.failure.empty()) {
    object["failure"] = score.failure;
    return object;
  }
  object[score.pair ? "relative_speed" : "ipc"] = {{"model", score.model}, {"measured", score.measured}};
  if (score.time_error) object["time_error"] = *score.time_error;
  if (!score.pair) object.update({{"stall_mix", score.stall_mix}, {"count_off", score.count_off}});
  return object;
}

}  // namespace

Document to_document(const Validation& validation) {
  Document document;
  document.answer(verdict_on(validation));
  document.say(fmt::format("{}, measured on {}.", counted(validation.cases.size(), "case"), validation.origin));
  document.heading("Mean error by group");
  document.add(table_of_groups(validation));
  document.aside(
      "The error is in cycles, or for a pair in relative speed. New kernels: the mean over the held-out cases whose "
      "kernels were never tuned on, and how many kernels those are. New shapes: likewise for held-out launches of "
      "tuned kernels. Time: the error in a launch's duration. Stall mix: warp-cycles under the wrong reason. Counts "
      "off: cases that ran other instructions.");
  if (Table worst = table_of_worst(validation); !worst.rows.empty()) {
    document.heading("Worst cases, held-out ones aside");
    document.add(std::move(worst));
  }
  const auto failed = [](const CaseScore& score) { return !score.failure.empty(); };
  if (std::any_of(validation.cases.begin(), validation.cases.end(), failed)) document.heading("Cases that failed");
  for (const CaseScore& score : validation.cases) {
    if (failed(score)) document.item(fmt::format("{}: {}", score.id, score.failure));
  }
  if (std::ranges::any_of(validation.cases, &CaseScore::past_limit)) document.heading("Cases that got much worse");
  for (const CaseScore& score : validation.cases) {
    if (!score.past_limit() || failed(score)) continue;
    document.item(fmt::format("{} of {}: {}, and its limit is {}.", score.id, score.group, percent(score.error),
                              percent(score.limit.value_or(0), 0)));
  }
  return document;
}

Plot to_plot(const Validation& validation) {
  PlotSeries tuning{.name = "tuning", .line = false};
  PlotSeries held_out{.name = "held out", .line = false};
  double highest = 0;
  for (const CaseScore& score : validation.cases) {
    if (score.pair || !score.failure.empty()) continue;
    (score.held_out ? held_out : tuning)
        .points.push_back({score.measured, score.model, score.held_out ? score.group : score.id});
    highest = std::max(highest, score.measured);
  }
  const PlotSeries exact{.name = "exact", .points = {{0, 0}, {highest, highest}}, .dots = false};
  return {.title = "The model against the hardware",
          .subtitle = validation.origin,
          .x_title = "measured IPC",
          .y_title = "model IPC",
          .series = {tuning, held_out, exact}};
}

std::string to_json(const Validation& validation) {
  using nlohmann::ordered_json;
  ordered_json object = {{"schema", kValidationSchema},
                         {"passed", validation.passed()},
                         {"origin", validation.origin},
                         {"groups", ordered_json::array()},
                         {"cases", ordered_json::array()}};
  for (const GroupScore& group : validation.groups) object["groups"].push_back(group_as_json(group));
  for (const CaseScore& score : validation.cases) {
    if (!score.held_out || !score.failure.empty() || score.past_limit()) object["cases"].push_back(case_as_json(score));
    object["fitting_limits"][score.id] = score.fitting_limit();
  }
  return object.dump(2, ' ', false, ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace smsp
