#include "report/capture.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/summary.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::size_t kLongestName = 36;

/// The launches that ran and have a measurement.
struct Measured {
  double predicted = 0;
  double measured = 0;
  std::size_t count = 0;
};

Measured measured_in(const CaptureResult& capture) {
  Measured sums;
  for (const CaptureResult::Row& row : capture.launches) {
    const auto* result = std::get_if<Result>(&row.outcome);
    if (result == nullptr || !result->measured_microseconds) continue;
    sums = {sums.predicted + result->microseconds, sums.measured + *result->measured_microseconds, sums.count + 1};
  }
  return sums;
}

std::string signed_error(double predicted, double measured) {
  return fmt::format("{:+.0f}%", 100 * (predicted / measured - 1));
}

bool has_guesses(const Result& result) {
  return std::ranges::any_of(result.guesses, [](const Guess& guess) { return guess.address.has_value(); });
}

Table launch_table(const CaptureResult& capture, bool with_measured) {
  Table table{{{"launch"},
               {"kernel", Column::Kind::label},
               {"blocks"},
               {"threads"},
               {"us"},
               {"", Column::Kind::label},
               {"share"}}};
  if (with_measured) table.columns.insert(table.columns.end(), {{"measured"}, {"error"}});
  for (const CaptureResult::Row& launch : capture.launches) {
    Row& row = table.add({std::to_string(table.rows.size()), short_kernel_name(launch.kernel, kLongestName)});
    if (const auto* result = std::get_if<Result>(&launch.outcome)) {
      row.cells.insert(row.cells.end(), {grouped(result->gpu->blocks), grouped(result->gpu->threads_per_block),
                                         fmt::format("{:.1f}", result->microseconds), has_guesses(*result) ? "~" : "",
                                         ratio(result->microseconds, capture.microseconds)});
      if (const auto measured = result->measured_microseconds) {
        row.cells.insert(row.cells.end(),
                         {fmt::format("{:.1f}", *measured), signed_error(result->microseconds, *measured)});
      }
    } else {
      row.cells.insert(row.cells.end(), {"", "", "failed"});
    }
    row.cells.resize(table.columns.size(), "");
  }
  return table;
}

}  // namespace

Document report_of(const CaptureResult& capture) {
  Document document;
  const std::string settings = capture.settings.empty() ? "" : " with " + listed(capture.settings);
  document.heading(fmt::format("{} on {}{}", capture.file, capture.arch, settings));
  const std::size_t ran = capture.launches.size() - capture.failures();
  document.answer(
      fmt::format("{:.1f} us in {} launch{}{}", capture.microseconds, grouped(ran), ran == 1 ? "" : "es",
                  capture.failures() > 0 ? fmt::format("; {} more failed", grouped(capture.failures())) : ""));
  const Measured sums = measured_in(capture);
  if (sums.count > 0) {
    document.say(fmt::format("{} measured {:.1f} us, so the prediction is off by {}.",
                             sums.count == ran ? "The GPU" : fmt::format("For {} of them the GPU", grouped(sums.count)),
                             sums.measured, signed_error(sums.predicted, sums.measured)));
  }
  document.aside("--launch N shows one of them, and what limits it.");
  document.heading("Launches");
  document.add(launch_table(capture, sums.count > 0));
  const auto guesses = [](const CaptureResult::Row& row) {
    return std::holds_alternative<Result>(row.outcome) && has_guesses(std::get<Result>(row.outcome));
  };
  if (std::ranges::any_of(capture.launches, guesses))
    document.aside("~ marks a launch whose branches or addresses had to be guessed in part.");

  std::vector<std::string> general;
  if (capture.failures() > 0) document.heading("Failures");
  for (std::size_t index = 0; index < capture.launches.size(); ++index) {
    const auto& outcome = capture.launches[index].outcome;
    if (const auto* error = std::get_if<InputError>(&outcome)) {
      document.item(fmt::format("Launch {}: {}", index, error->what()));
      continue;
    }
    for (const Guess& guess : std::get<Result>(outcome).guesses) {
      if (!guess.address) append_new(general, {guess.text});
    }
  }
  add_assumptions(document, general);
  return document;
}

}  // namespace smsp
