#include "report/capture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/range/irange.hpp>
#include <map>

#include "report/program.hpp"
#include "report/summary.hpp"
#include "study/wording/launch_verdict.hpp"
#include "support/kernel_labels.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

/// A longer capture gets only a row for each kernel.
constexpr std::size_t kMostRows = 40;

/// The launches that ran and have a measurement.
struct Measured {
  double predicted = 0;
  double measured = 0;
  std::size_t count = 0;
};

template <class Indices>
Measured measured_in(const CaptureResult& capture, const Indices& launches) {
  Measured sums;
  for (const std::size_t index : launches) {
    const auto* result = std::get_if<Result>(&capture.launches[index].outcome);
    if (result == nullptr || !result->measured_microseconds) continue;
    sums = {sums.predicted + result->microseconds, sums.measured + *result->measured_microseconds, sums.count + 1};
  }
  return sums;
}

std::string signed_error(double predicted, double measured) {
  return fmt::format("{:+.0f}%", 100 * (predicted / measured - 1));
}

std::vector<Cell> cells_of(std::size_t index, const std::string& label, const CaptureResult& capture) {
  const CaptureResult::Row& launch = capture.launches[index];
  std::vector<Cell> cells = {std::to_string(index), label};
  const auto* result = std::get_if<Result>(&launch.outcome);
  if (result == nullptr) {
    cells.insert(cells.end(), {"", "", "failed"});
    return cells;
  }
  cells.insert(cells.end(), {grouped(result->gpu->blocks), grouped(result->gpu->threads_per_block),
                             fmt::format("{:.1f}", result->microseconds), has_guesses(*result) ? "~" : "",
                             ratio(result->microseconds, capture.devices[launch.device].microseconds)});
  if (const auto measured = result->measured_microseconds) {
    cells.insert(cells.end(), {fmt::format("{:.1f}", *measured), signed_error(result->microseconds, *measured)});
  }
  return cells;
}

std::vector<Cell> cells_of(const LibraryCall& call, const CaptureResult& capture, std::size_t longest_name) {
  const std::optional<double> time = call.microseconds();
  return {call.library,
          kernel_label(call.name, longest_name),
          "",
          "",
          time ? fmt::format("{:.1f}", *time) : "unknown",
          call.is_estimate() ? "e" : "*",
          ratio(time.value_or(0), capture.devices[call.device].microseconds)};
}

Table launch_table(const CaptureResult& capture, bool with_measured, std::size_t longest_name) {
  Table table{{{"launch"},
               {"kernel", Column::Kind::label},
               {"blocks"},
               {"threads"},
               {"us"},
               {"", Column::Kind::label},
               {"share"}}};
  table.is_sortable = true;
  if (with_measured) table.columns.insert(table.columns.end(), {{"measured"}, {"error"}});
  const auto add = [&](std::vector<Cell> cells, std::size_t device) {
    cells.resize(table.columns.size(), "");
    if (capture.devices.size() > 1) cells.back() = std::to_string(device);
    table.add(std::move(cells));
  };
  if (capture.devices.size() > 1) table.columns.push_back({"device"});
  std::vector<std::string> names;
  names.reserve(capture.launches.size());
  for (const CaptureResult::Row& launch : capture.launches) names.push_back(launch.kernel);
  const std::vector<std::string> labels = kernel_labels(names, longest_name);
  auto call = capture.library_calls.begin();
  for (std::size_t index = 0; index <= capture.launches.size(); ++index) {
    for (; call != capture.library_calls.end() && call->launches_before == index; ++call)
      add(cells_of(*call, capture, longest_name), call->device);
    if (index < capture.launches.size()) add(cells_of(index, labels[index], capture), capture.launches[index].device);
  }
  return table;
}

/// A row for each kernel and for each kind of library call, the longest first.
Table kernel_table(const CaptureResult& capture, bool with_measured, std::size_t longest_name) {
  Table table{.columns = {{"launch"},
                          {"kernel", Column::Kind::label},
                          {"calls"},
                          {"us"},
                          {"", Column::Kind::label},
                          {"share"},
                          {"limit", Column::Kind::text}},
              .is_sortable = true};
  constexpr std::size_t kShareColumn = 5;
  if (with_measured) table.columns.insert(table.columns.end(), {{"measured"}, {"error"}});
  const double all = capture.microseconds_of_all_devices();
  const std::vector<std::string> labels = labels_of_kernels(capture, longest_name);
  for (std::size_t index = 0; index < labels.size(); ++index) {
    const auto& [name, launches, microseconds, longest] = capture.kernels[index];
    const auto guesses = [&](std::size_t launch) { return has_guesses(capture.result_of(launch)); };
    Row& row = table.add({std::to_string(longest), labels[index], grouped(launches.size()),
                          fmt::format("{:.1f}", microseconds), std::ranges::any_of(launches, guesses) ? "~" : "",
                          ratio(microseconds, all), limit_of_launch(capture.result_of(longest))});
    row.link = anchor_of_kernel(index);
    if (const Measured sums = measured_in(capture, launches); sums.count == launches.size())
      row.cells.insert(row.cells.end(),
                       {fmt::format("{:.1f}", sums.measured), signed_error(sums.predicted, sums.measured)});
  }
  std::map<std::string, std::vector<const LibraryCall*>> calls_by_name;
  for (const LibraryCall& call : capture.library_calls)
    calls_by_name[kernel_label(call.name, longest_name)].push_back(&call);
  for (const auto& [name, calls] : calls_by_name) {
    double microseconds = 0;
    for (const LibraryCall* call : calls) microseconds += call->microseconds().value_or(0);
    table.add({calls.front()->library, name, grouped(calls.size()), fmt::format("{:.1f}", microseconds),
               std::ranges::any_of(calls, &LibraryCall::is_estimate) ? "e" : "*", ratio(microseconds, all)});
  }
  for (Row& row : table.rows) row.cells.resize(table.columns.size(), "");
  std::ranges::stable_sort(table.rows, std::greater<>(), [](const Row& row) { return row.cells[kShareColumn]; });
  return table;
}

void add_kernels(Document& document, const CaptureResult& capture, bool with_measured, std::size_t longest_name) {
  document.heading("Kernels");
  document.add(kernel_table(capture, with_measured, longest_name));
  if (!capture.kernels.empty())
    document.aside("--launch N gives the full report of a kernel's longest launch, or of any other.");
  const auto guesses = [](const CaptureResult::Row& row) {
    return std::holds_alternative<Result>(row.outcome) && has_guesses(std::get<Result>(row.outcome));
  };
  if (std::ranges::any_of(capture.launches, guesses))
    document.aside("~ marks a launch whose branches or addresses had to be guessed in part.");
  if (!std::ranges::all_of(capture.library_calls, &LibraryCall::is_estimate))
    document.aside("* marks a library call, whose time was measured.");
  if (std::ranges::any_of(capture.library_calls, &LibraryCall::is_estimate))
    document.aside("e marks a library call whose time is an estimate from its shape.");
}

std::string headline_of(const CaptureResult& capture) {
  const std::size_t ran = capture.launches.size() - capture.failures();
  const std::string where = capture.devices.size() > 1 ? fmt::format("on the busiest of {} devices, which together ran",
                                                                     capture.devices.size())
                                                       : "in";
  std::string text =
      fmt::format("{:.1f} us {} {} launch{}", capture.microseconds, where, grouped(ran), ran == 1 ? "" : "es");
  if (!capture.library_calls.empty()) text += " and " + counted(capture.library_calls.size(), "library call");
  if (capture.failures() > 0) text += fmt::format("; {} more failed", grouped(capture.failures()));
  return text;
}

void add_measurements(Document& document, const CaptureResult& capture, const Measured& sums) {
  const bool has_calls = !capture.library_calls.empty();
  if (sums.count == 0) return;
  std::string subject = has_calls ? "For the launches the GPU" : "The GPU";
  if (sums.count < capture.launches.size() - capture.failures()) {
    subject = fmt::format("For {} of {} the GPU", grouped(sums.count), has_calls ? "the launches" : "them");
  }
  document.say(fmt::format("{} measured {:.1f} us, so the prediction is off by {}.", subject, sums.measured,
                           signed_error(sums.predicted, sums.measured)));
}

std::string library_time_in_words(const CaptureResult& capture) {
  double measured = 0;
  double estimated = 0;
  std::size_t untimed = 0;
  for (const LibraryCall& call : capture.library_calls) {
    (call.is_estimate() ? estimated : measured) += call.microseconds().value_or(0);
    untimed += call.microseconds() ? 0 : 1;
  }
  const std::string_view origin = measured == 0 && estimated > 0
                                      ? "estimates from their shapes"
                                      : "as measured during the capture, whatever GPU is simulated";
  std::string text =
      fmt::format("Library calls have no code, so their {:.1f} us are {}.", measured + estimated, origin);
  if (measured > 0 && estimated > 0) text += fmt::format(" But {:.1f} us of that are estimates.", estimated);
  if (untimed > 0) text += fmt::format(" The sum lacks {} that the GPU did not time.", counted(untimed, "call"));
  return text;
}

}  // namespace

std::vector<std::string> remarks_on(const CaptureResult& capture) {
  std::vector<std::string> remarks;
  remarks.reserve(capture.warnings.size());
  for (const std::string& warning : capture.warnings) remarks.push_back("Warning: " + warning);
  if (capture.launches_cut > 0) {
    remarks.push_back(fmt::format("The capture was cut short: the program made {} more launch{}, which the time lacks.",
                                  grouped(capture.launches_cut), capture.launches_cut == 1 ? "" : "es"));
  }
  for (std::size_t index = 0; capture.devices.size() > 1 && index < capture.devices.size(); ++index) {
    const CaptureResult::Device& device = capture.devices[index];
    remarks.push_back(fmt::format("Device {} takes {:.1f} us on {}.", index, device.microseconds, device.arch));
  }
  if (!capture.library_calls.empty()) remarks.push_back(library_time_in_words(capture));
  return remarks;
}

Document report_of(const CaptureResult& capture, std::size_t longest_name) {
  Document document;
  const std::string settings = capture.settings.empty() ? "" : " with " + listed(capture.settings);
  document.heading(fmt::format("{} on {}{}", capture.file, capture.arch, settings));
  if (capture.launches.size() + capture.library_calls.size() + capture.transfers.size() > 1) {
    document.answer(fmt::format("{:.1f} us from the first start to the last end{}", capture.span_microseconds,
                                capture.transfers.empty() ? "" : ", with copies and memsets"));
  }
  document.answer(headline_of(capture));
  add_costliest_kernel(document, capture);
  add_uncertain_shares(document, capture);
  for (std::string& remark : remarks_on(capture)) document.say(std::move(remark));
  const Measured sums = measured_in(capture, boost::irange(capture.launches.size()));
  add_measurements(document, capture, sums);
  add_kernels(document, capture, sums.count > 0, longest_name);
  add_program_findings(document, capture);
  if (capture.launches.size() + capture.library_calls.size() <= kMostRows) {
    document.heading("Launches");
    document.add(launch_table(capture, sums.count > 0, longest_name));
  }

  std::vector<std::string> general;
  if (capture.failures() > 0) document.heading("Failures");
  for (std::size_t index = 0; index < capture.launches.size(); ++index) {
    const auto& outcome = capture.launches[index].outcome;
    if (const auto* error = std::get_if<InputError>(&outcome)) {
      document.item(fmt::format("Launch {}: {}", index, error->what()));
      continue;
    }
    for (const Guess& guess : std::get<Result>(outcome).guesses) {
      if (!guess.address && std::ranges::count(capture.warnings, guess.text) == 0) append_new(general, {guess.text});
    }
  }
  add_assumptions(document, general);
  return document;
}

}  // namespace smsp
