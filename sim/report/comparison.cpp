#include "report/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "arch/standing.hpp"
#include "report/capture.hpp"
#include "report/launch.hpp"
#include "report/summary.hpp"
#include "study/metrics/figures.hpp"
#include "support/kernel_labels.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::size_t kLongestKernelName = 48;
constexpr double kTooSmallToShow = 0.05;
constexpr double kSmallestPart = 0.005;  // of all stalls or instructions

/// Rows that are below `least` on both sides are left out.
Table change_table(const std::string& title, const std::vector<Change>& changes, double least = 0) {
  Table table{{{title, Column::Kind::label}, {"A"}, {"B"}, {"change"}, {""}}};
  for (const auto& [name, before, after] : changes) {
    if (std::max(before, after) < std::max(least, kTooSmallToShow)) continue;
    Row& row = table.add({name, decimal(before), decimal(after), "", ""});
    if (std::abs(after - before) < kTooSmallToShow / 10) continue;
    row.cells[3] = fmt::format("{}{}", after > before ? '+' : '-', decimal(std::abs(after - before)));
    row.cells[4] = before < kTooSmallToShow ? "new" : fmt::format("{:+.1f}%", 100 * (after / before - 1));
  }
  return table;
}

void add_breakdown_of(Document& document, const std::string& title, const std::vector<Change>& changes) {
  double before = 0;
  double after = 0;
  for (const Change& change : changes) {
    before += change.before;
    after += change.after;
  }
  document.add(change_table(title, changes, kSmallestPart * std::min(before, after)));
}

std::string describe_side(std::string_view letter, const std::string& file, const Result& result) {
  std::vector<std::string> kernels;
  kernels.reserve(result.kernels.size());
  for (const auto& kernel : result.kernels)
    kernels.push_back(fmt::format("{} ({})", kernel_title(kernel.name), kernel.description));
  return fmt::format("{} is {}: {} on {}", letter, file, listed(kernels), describe_arch(result));
}

void add_doubt(Document& document, double speedup, double doubt) {
  if (!is_within_doubt(speedup, doubt)) return;
  document.say(fmt::format("That is within the model's own doubt{}, so a GPU may show the opposite.",
                           std::isfinite(doubt) ? " of " + percent(doubt, 0) : ""));
}

void add_gate(Document& document, const std::optional<Gate>& gate) {
  if (!gate) return;
  const auto limit = percent(gate->max_slowdown);
  if (gate->slowdown <= gate->max_slowdown) return document.say(fmt::format("Passed: B is not over {} slower.", limit));
  document.say(fmt::format("{}: B takes {} longer, of which {} is noise, and the limit is {}.",
                           gate->passed() ? "Passed" : "Failed", percent(gate->slowdown), percent(gate->noise), limit));
}

std::vector<Change> totals_of_gpu(const Result& before, const Result& after) {
  const auto totals = [](const Result& result) {
    const GpuResult gpu = result.gpu.value_or(GpuResult{});
    const auto megabytes = [&](const char* level) {
      return std::ranges::find(result.memory, level, &MemoryTraffic::level)->bytes / 1e6;
    };
    return std::array<std::pair<const char*, double>, 6>{{{"us", result.microseconds},
                                                          {"clock, MHz", gpu.clock_mhz},
                                                          {"TFLOP/s", teraflops_of(result)},
                                                          {"warp instructions", static_cast<double>(gpu.instructions)},
                                                          {"L2, MB", megabytes("l2")},
                                                          {"device memory, MB", megabytes("device_memory")}}};
  };
  const auto first = totals(before);
  const auto second = totals(after);
  std::vector<Change> changes;
  for (std::size_t row = 0; row < first.size(); ++row)
    changes.push_back({first[row].first, first[row].second, second[row].second});
  return changes;
}

Table peak_table(const Result& before, const Result& after) {
  constexpr double kNotableShare = 0.1;
  std::vector<std::string> resources;
  for (const Result* result : {&after, &before}) {
    for (const auto& [resource, share] : result->throughput) {
      if (share >= kNotableShare && resource != "pipe.lsu") append_new(resources, {resource});
    }
  }
  Table table{{{"resource", Column::Kind::label}, {"A"}, {"", Column::Kind::bar}, {"B"}, {"", Column::Kind::bar}}};
  for (const std::string& resource : resources) {
    const double first = share_of(before, resource);
    const double second = share_of(after, resource);
    table.add({resource_label(resource), percent(first, 0), first, percent(second, 0), second});
  }
  return table;
}

/// One side of a pair of launches.
struct LaunchSide {
  std::string index;
  std::string kernel;
  std::string time;
  double microseconds = 0;
};

LaunchSide launch_side(const CaptureResult& capture, std::optional<std::size_t> index) {
  if (!index) return {};
  const CaptureResult::Row& row = capture.launches[*index];
  LaunchSide side{std::to_string(*index), kernel_label(row.kernel, kLongestKernelName), "failed"};
  if (const auto* result = std::get_if<Result>(&row.outcome)) {
    side.microseconds = result->microseconds;
    side.time = fmt::format("{:.1f}", result->microseconds);
  }
  return side;
}

void add_failures(Document& document, std::string_view letter, const CaptureResult& capture) {
  for (std::size_t index = 0; index < capture.launches.size(); ++index) {
    if (const auto* error = std::get_if<InputError>(&capture.launches[index].outcome)) {
      document.item(fmt::format("Launch {} of {} failed, and is not in the sum: {}", index, letter, error->what()));
    }
  }
}

/// One row for each name, with the sum of its calls.
Table library_table(const CaptureComparison& comparison) {
  std::map<std::string, Change> by_name;
  for (const LibraryCall& call : comparison.before.library_calls)
    by_name[call.name].before += call.microseconds().value_or(0);
  for (const LibraryCall& call : comparison.after.library_calls)
    by_name[call.name].after += call.microseconds().value_or(0);
  const auto time = [](double microseconds) { return microseconds > 0 ? fmt::format("{:.1f}", microseconds) : ""; };
  Table table{{{"call", Column::Kind::text}, {"A, us"}, {"B, us"}, {"speed-up"}}};
  for (const auto& [name, sums] : by_name) {
    table.add({kernel_label(name, kLongestKernelName), time(sums.before), time(sums.after),
               sums.before > 0 && sums.after > 0 ? fmt::format("{:.2f}x", sums.before / sums.after) : ""});
  }
  return table;
}

bool ran_on_unmeasured_gpu(const CaptureResult& capture) {
  return !capture.kernels.empty() && std::ranges::count(capture.result_of(capture.kernels.front().longest).guesses,
                                                        unmeasured_remark(capture.arch), &Guess::text) > 0;
}

}  // namespace

Document report_of(const CaptureComparison& comparison) {
  Document document;
  document.heading("Comparison");
  for (const auto& [letter, side] : {std::pair("A", &comparison.before), {"B", &comparison.after}}) {
    document.aside(fmt::format("{} is {} on {}{}", letter, side->file, side->arch,
                               side->settings.empty() ? "" : " with " + listed(side->settings)));
  }
  document.answer(fmt::format("B runs {} times as fast as A: {} us against {}", factor(comparison.speedup),
                              decimal(comparison.after.microseconds), decimal(comparison.before.microseconds)));
  add_doubt(document, comparison.speedup, comparison.doubt);
  add_gate(document, comparison.gate);
  for (const auto& [letter, side] : {std::pair("A", &comparison.before), {"B", &comparison.after}}) {
    for (const std::string& remark : remarks_on(*side)) document.item(fmt::format("{}: {}", letter, remark));
    if (ran_on_unmeasured_gpu(*side)) document.item(fmt::format("{}: {}", letter, unmeasured_remark(side->arch)));
    add_failures(document, letter, *side);
  }
  document.aside("--launch N compares one of them in full, and lists its assumptions.");
  Table table{{{"A"}, {"B"}, {"kernel", Column::Kind::text}, {"A, us"}, {"B, us"}, {"speed-up"}}};
  for (const CaptureComparison::Pair& pair : comparison.pairs) {
    const LaunchSide a = launch_side(comparison.before, pair.before);
    const LaunchSide b = launch_side(comparison.after, pair.after);
    const bool both_ran = a.microseconds > 0 && b.microseconds > 0;
    const bool two_kernels = pair.before && pair.after && a.kernel != b.kernel;
    table.add({a.index, b.index, two_kernels ? a.kernel + ", then " + b.kernel : std::max(a.kernel, b.kernel), a.time,
               b.time, both_ran ? fmt::format("{:.2f}x", a.microseconds / b.microseconds) : ""});
  }
  document.heading("Launches");
  document.add(std::move(table));
  if (Table calls = library_table(comparison); !calls.rows.empty()) {
    const bool has_estimates = std::ranges::any_of(comparison.before.library_calls, &LibraryCall::is_estimate) ||
                               std::ranges::any_of(comparison.after.library_calls, &LibraryCall::is_estimate);
    document.heading(has_estimates ? "Library calls, with estimates from their shapes" : "Library calls, as measured");
    document.add(std::move(calls));
  }
  return document;
}

Document report_of(const Comparison& comparison) {
  const std::string unit = comparison.per_iteration ? " per iteration" : "";
  Document document;
  document.heading("Comparison");
  document.aside(describe_side("A", comparison.before_file, comparison.before));
  document.aside(describe_side("B", comparison.after_file, comparison.after));
  const bool launches = comparison.before.gpu.has_value();
  const Change time =
      launches ? Change{"us", comparison.before.microseconds, comparison.after.microseconds} : comparison.cycles;
  document.answer(fmt::format("B runs {} times as fast as A: {} {}{} against {}", factor(comparison.speedup),
                              decimal(time.after), time.name, unit, decimal(time.before)));
  add_doubt(document, comparison.speedup, comparison.doubt);
  add_gate(document, comparison.gate);
  document.say(comparison.verdict);
  document.item("A: " + comparison.before.verdict);
  document.item("B: " + comparison.after.verdict);
  if (launches) {
    document.heading("Totals of the whole GPU");
    document.add(change_table("", totals_of_gpu(comparison.before, comparison.after)));
    if (Table peaks = peak_table(comparison.before, comparison.after); !peaks.rows.empty()) {
      document.heading("Share of the peak");
      document.add(std::move(peaks));
    }
  }
  document.heading(launches ? "Totals of the SM that ends last" : "Totals" + unit);
  document.add(change_table("", {comparison.cycles,
                                 comparison.instructions,
                                 comparison.shared_wavefronts,
                                 {"IPC", comparison.before.ipc, comparison.after.ipc}}));
  document.heading("Warp states, in warp-cycles" + unit);
  add_breakdown_of(document, "state", comparison.stalls);
  document.heading("Instruction mix, in warp instructions" + unit);
  add_breakdown_of(document, "opcode", comparison.opcodes);
  document.aside(fmt::format("States and opcodes under {} are left out.", percent(kSmallestPart)));
  add_assumptions(document, comparison.assumptions);
  return document;
}

}  // namespace smsp
