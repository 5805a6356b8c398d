#include "report/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "report/launch.hpp"
#include "sass/input/read.hpp"
#include "support/kernel_labels.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

using Total = RunSummary::Total;

constexpr std::size_t kLongestKernel = 31;

std::string time_in_words(double microseconds) {
  if (microseconds < 1e3) return fmt::format("{:.1f} us", microseconds);
  return microseconds < 1e6 ? fmt::format("{:.2f} ms", microseconds / 1e3)
                            : fmt::format("{:.2f} s", microseconds / 1e6);
}

template <class Totals>
Total sum_of(const Totals& totals) {
  Total sum;
  for (const auto& [name, total] : totals)
    sum = {sum.count + total.count, sum.microseconds + total.microseconds, sum.bytes + total.bytes};
  return sum;
}

/// Returns the `most` longest, and leaves the others.
template <class Value>
std::vector<std::pair<std::string, Value>> take_longest(std::map<std::string, Value>& totals, std::size_t most) {
  std::vector<std::pair<std::string, Value>> longest(totals.begin(), totals.end());
  std::ranges::stable_sort(longest, std::greater<>(), [](const auto& row) { return row.second.microseconds; });
  if (longest.size() > most + 1) longest.resize(most);
  for (const auto& [name, total] : longest) totals.erase(name);
  return longest;
}

class SummaryWriter {
 public:
  SummaryWriter(const RunSummary& summary, const KeptCapture& capture)
      : summary_(summary),
        capture_(capture),
        all_microseconds_(sum_of(summary.kernels).microseconds + sum_of(summary.transfers).microseconds +
                          sum_of(summary.library_calls).microseconds) {}

  Document write(const std::string& arch) {
    const std::uint64_t launches = sum_of(summary_.kernels).count;
    document_.heading(fmt::format("smsp: predicted for {}", arch));
    document_.answer(fmt::format("The GPU is busy for {}, with {} launch{}.", time_in_words(summary_.busy_microseconds),
                                 grouped(launches), launches == 1 ? "" : "es"));
    say_if_host_limits(launches + sum_of(summary_.library_calls).count);
    add_kernels();
    add_transfers();
    add_longest(table_of("library call, estimated", "calls"), summary_.library_calls, 4);
    add_longest(table_of("NVTX range", "operations"), summary_.ranges, 8);
    for (std::string& note : notes_) document_.aside(std::move(note));
    if (!command_.empty()) document_.add(Drawing{{"  " + command_}});
    return std::move(document_);
  }

 private:
  void say_if_host_limits(std::uint64_t launches) {
    constexpr std::uint64_t kFewest = 4;
    if (summary_.launches_after_host < std::max(kFewest, launches / 4)) return;
    document_.say(fmt::format(
        "The host is the limit: the GPU waits for it before {} launches, {} in all. The program's own work is timed "
        "on this machine, so it varies from run to run.",
        grouped(summary_.launches_after_host), time_in_words(summary_.microseconds_after_host)));
  }

  static Table table_of(const char* items, const char* count) {
    return {{{items, Column::Kind::label}, {"share"}, {"time"}, {count}, {"mean"}}};
  }

  [[nodiscard]] std::vector<Cell> cells_of(std::string name, const Total& total) const {
    return {std::move(name), percent(ratio(total.microseconds, all_microseconds_)), time_in_words(total.microseconds),
            grouped(total.count), time_in_words(ratio(total.microseconds, total.count))};
  }

  template <class Totals>
  void add_with_rest(Table table, const Totals& rest) {
    if (!rest.empty()) table.add(cells_of(fmt::format("{} more", grouped(rest.size())), sum_of(rest)));
    for (Row& row : table.rows) row.cells.resize(table.columns.size(), "");
    if (!table.rows.empty()) document_.add(std::move(table));
  }

  [[nodiscard]] std::optional<std::size_t> launch_of(const RunSummary::Kernel& kernel) const {
    const auto found = std::ranges::find(capture_.ids, kernel.entry.value);
    return found == capture_.ids.end() ? std::nullopt : std::optional<std::size_t>(found - capture_.ids.begin());
  }

  void add_kernels() {
    constexpr std::size_t kMostKernels = 10;
    Table table = table_of("kernel", "launches");
    table.columns.push_back({"limit", Column::Kind::label});
    if (!capture_.folder.empty()) table.columns.push_back({"launch"});
    std::optional<std::size_t> example;
    auto rest = summary_.kernels;
    const auto longest = take_longest(rest, kMostKernels);
    std::vector<std::string> names;
    names.reserve(longest.size());
    for (const auto& [mangled, kernel] : longest) names.push_back(demangled(mangled));
    const std::vector<std::string> labels = kernel_labels(names, kLongestKernel);
    if (!longest.empty() && !longest.front().second.findings.empty())
      document_.say(fmt::format("The costliest kernel is {}. {}", labels.front(),
                                describe_best_fix(longest.front().second.findings.front())));
    for (const auto& [mangled, kernel] : longest) {
      const std::string& name = labels[table.rows.size()];
      std::vector<Cell>& cells = table.add(cells_of(kernel.first_guess ? name + " ~" : name, kernel)).cells;
      cells.emplace_back(kernel.failures > 0 ? fmt::format("{} failed", grouped(kernel.failures)) : kernel.limit.value);
      const std::optional<std::size_t> launch = launch_of(kernel);
      if (launch) cells.emplace_back(std::to_string(*launch));
      if (!example) example = launch;
      if (kernel.first_guess && notes_.empty())
        notes_.push_back(
            fmt::format("~ marks a time that rests on guesses. The first in {} is: {}", name, *kernel.first_guess));
    }
    add_with_rest(std::move(table), rest);
    if (example) {
      notes_.emplace_back(
          "A kernel's full report, by the number in its last column. With --html FILE in place of --launch, a web page "
          "on all of them:");
      command_ = fmt::format("smsp simulate {} --launch {}", capture_.folder, *example);
    } else if (!summary_.kernels.empty() && capture_.folder.empty()) {
      notes_.emplace_back("-o DIR keeps the launches, for a full report on any kernel.");
    }
  }

  void add_transfers() {
    Table table = table_of("copy or memset", "calls");
    table.columns.insert(table.columns.end(), {{"MB"}, {"GB/s"}});
    auto rest = summary_.transfers;
    for (const auto& [name, total] : take_longest(rest, rest.size())) {
      std::vector<Cell>& cells = table.add(cells_of(name, total)).cells;
      cells.emplace_back(fmt::format("{:.1f}", static_cast<double>(total.bytes) / 1e6));
      cells.emplace_back(fmt::format("{:.1f}", ratio(total.bytes, total.microseconds) / 1e3));
    }
    add_with_rest(std::move(table), rest);
  }

  void add_longest(Table table, std::map<std::string, Total> rest, std::size_t most) {
    for (const auto& [name, total] : take_longest(rest, most)) table.add(cells_of(name, total));
    add_with_rest(std::move(table), rest);
  }

  const RunSummary& summary_;
  const KeptCapture& capture_;
  double all_microseconds_;
  Document document_;
  std::vector<std::string> notes_;
  std::string command_;
};

}  // namespace

Document report_of(const RunSummary& summary, const std::string& arch, const KeptCapture& capture) {
  return SummaryWriter(summary, capture).write(arch);
}

}  // namespace smsp
