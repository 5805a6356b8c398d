#include "cli/perform.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "cli/capture_verb.hpp"
#include "cli/output.hpp"
#include "report/capture.hpp"
#include "report/comparison.hpp"
#include "report/each_kernel.hpp"
#include "report/gpus.hpp"
#include "report/html.hpp"
#include "report/json.hpp"
#include "report/markdown.hpp"
#include "report/perfetto.hpp"
#include "report/simulation.hpp"
#include "report/sweep.hpp"
#include "report/validation.hpp"
#include "study/commands/gate/each_kernel.hpp"
#include "study/commands/simulate.hpp"
#include "study/options/request.hpp"
#include "study/timeline/timeline.hpp"
#include "support/error.hpp"
#include "support/progress.hpp"

namespace smsp {
namespace {

// The cycles that each timeline shows when no --window is given.
constexpr std::int64_t kChartCycles = 40;
constexpr std::int64_t kPerfettoCycles = 20'000;
constexpr std::int64_t kMostDrawnCycles = 5'000;

std::vector<std::string> outputs_of(const Command& command) {
  std::vector<std::string> outputs;
  for (const auto& output : {command.html, command.perfetto, command.csv, command.svg, command.markdown}) {
    if (output) outputs.push_back(*output);
  }
  return outputs;
}

void refuse_to_overwrite(const Command& command) {
  std::vector<std::string> inputs = {command.request.arch.value_or("")};
  for (const auto& kernel : command.request.kernels) inputs.push_back(kernel.file);
  for (const auto& kernel : command.second.kernels) inputs.push_back(kernel.file);
  inputs.push_back(command.second.arch.value_or(""));
  auto outputs = outputs_of(command);
  if (command.json) outputs.emplace_back(kStandardOutput);
  for (const auto& output : outputs) {
    if (std::ranges::count(outputs, output) > 1)
      throw InputError(fmt::format("two views cannot both go to {}", output));
    for (const auto& input : inputs) {
      std::error_code missing;
      if (std::filesystem::equivalent(output, input, missing)) {
        throw InputError(fmt::format("{} is an input, so it will not be overwritten", output));
      }
    }
  }
}

/// A file that goes to standard output takes the report's place.
template <class Found>
void print_report(const Command& command, const Found& found, const Document& report) {
  if (std::ranges::count(outputs_of(command), kStandardOutput) > 0) return;
  command.json ? print(to_json(found)) : print(report);
}

/// One window that is long enough for every view.
std::optional<Window> window_of(const Command& command) {
  const bool drawn = command.timeline || command.html;
  if (!drawn && !command.perfetto) {
    if (command.window) throw InputError("--window needs --timeline, --html or --perfetto");
    return std::nullopt;
  }
  if (command.window) {
    if (!drawn || command.window->cycles <= kMostDrawnCycles) return command.window;
    throw InputError(
        fmt::format("--window: --timeline and --html draw at most {} cycles; --perfetto takes more", kMostDrawnCycles));
  }
  if (command.perfetto) return Window{.cycles = kPerfettoCycles};
  return Window{.cycles = command.html ? kPageCycles : kChartCycles};
}

/// The line is wiped before anything is printed.
template <class Study>
auto with_progress(const char* items, Study study) {
  ProgressLine line(items);
  return study(std::ref(line));
}

/// A capture of one launch gets that launch's page and timeline, which show more.
bool asks_for_views_of_capture(const Command& command, const Query& query) {
  if ((!command.html && !command.perfetto) || command.timeline || command.window) return false;
  if (!asks_for_whole_capture(query)) return false;
  const Capture capture = read_capture(query.kernels.front().file);
  return capture.launches.size() > 1 || !capture.library_calls.empty();
}

/// Returns whether all launches of a capture ran.
bool perform_simulate(const Command& command) {
  Query query = query_of(command.request);
  if (!asks_for_views_of_capture(command, query)) {
    query.timeline = window_of(command);
    query.overview = command.html.has_value();
    query.explain |= command.html.has_value();
  }
  if (asks_for_whole_capture(query)) {
    query.listing = command.html.has_value();
    const CaptureResult found =
        with_progress("launches", [&](const Progress& progress) { return simulate_capture(query, progress); });
    if (command.html) write_whole_file(*command.html, to_html(found));
    if (command.perfetto) write_whole_file(*command.perfetto, to_perfetto(found));
    print_report(command, found, report_of(found));
    return found.failures() == 0;
  }
  Result result = with_progress("", [&](const Progress&) { return simulate_query(query); });
  if (const auto whole = std::exchange(result.timeline, std::nullopt)) {
    const auto first = [&](std::int64_t cycles) { return command.window ? *whole : cropped(*whole, cycles); };
    if (command.html) write_whole_file(*command.html, to_html(result, first(kPageCycles)));
    if (command.perfetto) write_whole_file(*command.perfetto, to_perfetto(result, first(cycles_for_a_browser(*whole))));
    if (command.timeline) result.timeline = first(kChartCycles);
  }
  print_report(command, result, report_of(result, query.listing));
  return true;
}

void perform_sweep(const Command& command) {
  const Sweep found = with_progress("points", [&](const Progress& progress) {
    return sweep(sweep_query_of({command.request, command.warps, command.swept_file, command.launches}), progress);
  });
  if (command.csv) write_whole_file(*command.csv, to_csv(found));
  if (command.svg) write_whole_file(*command.svg, to_svg(plot_of(found)));
  if (command.html) write_whole_file(*command.html, to_html(found));
  print_report(command, found, report_of(found));
}

/// Returns the exit status.
int perform_each_kernel(const Command& command, const CompareQuery& query) {
  const BuildComparison found =
      with_progress("kernels", [&](const Progress& progress) { return compare_each_kernel(query, progress); });
  const Document report = report_of(found);
  if (command.markdown) write_whole_file(*command.markdown, to_markdown(report_of(found, kRowsOfComment)));
  if (command.html) write_whole_file(*command.html, to_html("Kernels of two builds", report));
  print_report(command, found, report);
  if (found.count_too_slow() > 0) return kTooSlow;
  return found.count_failures() > 0 ? kBadInput : 0;
}

/// Returns the exit status.
int perform_compare(const Command& command) {
  const CompareQuery query{query_of(command.request), query_of(command.second), command.max_slowdown};
  if (command.each_kernel) return perform_each_kernel(command, query);
  const auto show = [&](const auto& found) {
    if (command.html) write_whole_file(*command.html, to_html(found));
    print_report(command, found, report_of(found));
    return found.gate && !found.gate->passed() ? kTooSlow : 0;
  };
  if (!asks_for_whole_capture(query.before) || !asks_for_whole_capture(query.after)) {
    return show(with_progress("", [&](const Progress&) { return compare(query); }));
  }
  const CaptureComparison found = with_progress("", [&](const Progress&) { return compare_captures(query); });
  const int status = show(found);
  return found.before.failures() + found.after.failures() > 0 ? kBadInput : status;
}

/// Returns whether every group is within its threshold.
bool perform_validate(const Command& command) {
  const Validation found = with_progress("", [&](const Progress&) { return validate(command.folder); });
  if (command.svg) write_whole_file(*command.svg, to_svg(to_plot(found)));
  print_report(command, found, to_document(found));
  return found.passed();
}

}  // namespace

int perform(const Command& command) {
  refuse_to_overwrite(command);
  for (const auto& output : outputs_of(command)) check_writable(output);
  switch (command.verb) {
    case Command::Verb::inform: print(command.information); break;
    case Command::Verb::simulate:
      if (command.run) return perform_source_run(command);
      return perform_simulate(command) ? 0 : kBadInput;
    case Command::Verb::sweep: perform_sweep(command); break;
    case Command::Verb::compare: return perform_compare(command);
    case Command::Verb::capture: return perform_capture(command.recording);
    case Command::Verb::run: return perform_run(command.recording);
    case Command::Verb::validate: return perform_validate(command) ? 0 : 1;
    case Command::Verb::gpus: command.json ? print(json_of_gpus()) : print(report_of_gpus()); break;
  }
  return 0;
}

}  // namespace smsp
