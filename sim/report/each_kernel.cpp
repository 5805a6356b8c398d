#include "report/each_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/summary.hpp"
#include "support/kernel_labels.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::size_t kLongestLabelInGate = 72;
constexpr std::size_t kLongestErrorInGate = 300;

std::string old_and_new(double before, double after) {
  return decimal(before) == decimal(after) ? decimal(before) : fmt::format("{} → {}", decimal(before), decimal(after));
}

std::vector<Cell> cells_of_change(const std::string& label, const KernelChange& kernel) {
  const KernelFigures before = kernel.before.value_or(KernelFigures{});
  const KernelFigures after = kernel.after.value_or(KernelFigures{});
  const auto time_of = [](const KernelFigures& side) {
    return side.microseconds.value_or(side.cycles_per_iteration.value_or(0));
  };
  return {label,
          fmt::format("{:.2f}x", kernel.speedup),
          kernel.is_too_slow() ? "fails" : "",
          old_and_new(before.registers, after.registers),
          old_and_new(before.spills, after.spills),
          old_and_new(before.warps_at_once, after.warps_at_once),
          old_and_new(time_of(before), time_of(after)),
          kernel.work_per_iteration == 1 ? "" : fmt::format("{}x", decimal(kernel.work_per_iteration))};
}

void add_first_rows(Document& document, const std::string& title, Table table, std::size_t most_rows) {
  if (table.rows.empty()) return;
  const std::size_t all = table.rows.size();
  table.rows.resize(std::min(all, most_rows));
  document.heading(title);
  document.add(std::move(table));
  if (all > most_rows) document.aside(fmt::format("And {} more.", grouped(all - most_rows)));
}

std::string headline_of(const BuildComparison& comparison) {
  const auto count = [&](auto holds) { return grouped(std::ranges::count_if(comparison.kernels, holds)); };
  std::string text =
      fmt::format("{} of {} changed", count(&KernelChange::changed), counted(comparison.kernels.size(), "kernel"));
  if (std::ranges::any_of(comparison.kernels, &KernelChange::changed)) {
    text += fmt::format(": {} slower, {} faster",
                        count([](const KernelChange& kernel) { return kernel.speedup <= 1 - kSameSpeed; }),
                        count([](const KernelChange& kernel) { return kernel.speedup >= 1 + kSameSpeed; }));
  }
  if (!comparison.new_kernels.empty()) text += fmt::format("; {} new", grouped(comparison.new_kernels.size()));
  if (!comparison.removed_kernels.empty())
    text += fmt::format("; {} removed", grouped(comparison.removed_kernels.size()));
  return text;
}

void add_outcome(Document& document, const BuildComparison& comparison) {
  const std::size_t too_slow = comparison.count_too_slow();
  const std::size_t failures = comparison.count_failures();
  const std::string limit = percent(comparison.max_slowdown.value_or(0));
  if (too_slow > 0) {
    document.say(
        fmt::format("Failed: {} {} over {} slower.", counted(too_slow, "kernel"), too_slow == 1 ? "is" : "are", limit));
  }
  if (failures > 0) document.say(fmt::format("{} could not be judged.", counted(failures, "kernel")));
  if (comparison.max_slowdown && too_slow + failures == 0) {
    document.say(fmt::format("Passed: no kernel is over {} slower.", limit));
  }
}

}  // namespace

Document report_of(const BuildComparison& comparison, std::size_t most_rows) {
  // A label has to tell its kernel from the unchanged ones too.
  std::vector<std::string> names;
  for (const KernelChange& kernel : comparison.kernels) names.push_back(kernel.name);
  names.insert(names.end(), comparison.new_kernels.begin(), comparison.new_kernels.end());
  names.insert(names.end(), comparison.removed_kernels.begin(), comparison.removed_kernels.end());
  const std::vector<std::string> labels = kernel_labels(names, kLongestLabelInGate);
  auto label = labels.begin();

  const bool of_launches = std::ranges::any_of(
      comparison.kernels, [](const KernelChange& kernel) { return kernel.after && kernel.after->microseconds; });
  const Column kernel_column{"kernel", Column::Kind::code};
  Table changes{{kernel_column,
                 {"speed-up"},
                 {"", Column::Kind::label},
                 {"registers"},
                 {"spills"},
                 {"warps"},
                 {of_launches ? "us" : "loop's cycles"},
                 {of_launches ? "" : "its work"}}};
  Table errors{{kernel_column, {"error", Column::Kind::code}}};
  for (const KernelChange& kernel : comparison.kernels) {
    if (kernel.error) errors.add({*label, kernel.error->message().substr(0, kLongestErrorInGate)});
    if (kernel.changed && !kernel.error) changes.add(cells_of_change(*label, kernel));
    ++label;
  }
  Table added{{kernel_column}};
  Table removed{{kernel_column}};
  for (std::size_t count = 0; label != labels.end(); ++label, ++count) {
    (count < comparison.new_kernels.size() ? added : removed).add({*label});
  }

  Document document;
  document.heading("Kernels of the two builds");
  document.answer(headline_of(comparison));
  add_outcome(document, comparison);
  add_first_rows(document, "Changed", std::move(changes), most_rows);
  add_first_rows(document, "Not judged", std::move(errors), most_rows);
  add_first_rows(document, "New", std::move(added), most_rows);
  add_first_rows(document, "Removed", std::move(removed), most_rows);
  add_assumptions(document, comparison.assumptions);
  return document;
}

}  // namespace smsp
