#include "report/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "report/launch.hpp"
#include "report/listing.hpp"
#include "study/wording/launch_verdict.hpp"
#include "support/kernel_labels.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::size_t kLongestNameInSentence = 60;

/// To the instruction, if the page lists the kernel's code.
std::string link_of(const ProgramFinding& found, std::size_t kernel, const CaptureResult& capture) {
  const bool is_listed = !capture.result_of(capture.kernels[kernel].longest).kernels.front().listing.empty();
  if (!is_listed || found.finding.addresses.empty()) return anchor_of_kernel(kernel);
  return anchor_of_kernel(kernel) + '-' + anchor_of(0, found.finding.addresses.front());
}

}  // namespace

std::vector<std::string> labels_of_kernels(const CaptureResult& capture, std::size_t most) {
  std::vector<std::string> names;
  names.reserve(capture.kernels.size());
  for (const CaptureResult::Kernel& kernel : capture.kernels) names.push_back(kernel.name);
  return kernel_labels(names, most);
}

std::string anchor_of_kernel(std::size_t kernel) { return fmt::format("kernel{}", kernel); }

bool has_guesses(const Result& result) {
  return std::ranges::any_of(result.guesses, [](const Guess& guess) { return guess.address.has_value(); });
}

void add_costliest_kernel(Document& document, const CaptureResult& capture) {
  if (capture.kernels.empty()) return;
  const CaptureResult::Kernel& kernel = capture.kernels.front();
  const Result& longest = capture.result_of(kernel.longest);
  document.say(fmt::format(
      "The costliest kernel is {}, with {} of the time. {}", labels_of_kernels(capture, kLongestNameInSentence).front(),
      percent(ratio(kernel.microseconds, capture.microseconds_of_all_devices()), 0), longest.verdict));
  if (!longest.findings.empty()) document.say(describe_best_fix(longest.findings.front()));
}

void add_uncertain_shares(Document& document, const CaptureResult& capture) {
  double guessed = 0;
  double estimated = 0;
  for (const CaptureResult::Row& launch : capture.launches) {
    const auto* result = std::get_if<Result>(&launch.outcome);
    if (result != nullptr && has_guesses(*result)) guessed += result->microseconds;
  }
  for (const LibraryCall& call : capture.library_calls) {
    if (call.is_estimate()) estimated += call.microseconds().value_or(0);
  }
  std::vector<std::string> parts;
  const auto add = [&](double microseconds, std::string_view words) {
    const double share = ratio(microseconds, capture.microseconds_of_all_devices());
    if (share > 0) parts.push_back(fmt::format("{} is {}", percent(share, 0), words));
  };
  add(guessed, "in launches with a guess (~)");
  add(estimated, "estimated (e)");
  if (!parts.empty()) document.say(fmt::format("Of the time, {}.", listed(parts)));
}

void add_program_findings(Document& document, const CaptureResult& capture) {
  if (capture.findings.empty()) return;
  const std::vector<std::string> labels = labels_of_kernels(capture, kLongestNameInSentence);
  Table table{{{"us saved"}, {"gain"}, {"if this were fixed", Column::Kind::text}}};
  for (const ProgramFinding& found : capture.findings) {
    const Finding& finding = found.finding;
    const std::string text = found.kernel
                                 ? fmt::format("{}, launch {}: {}", labels[*found.kernel], found.launch, finding.text)
                                 : finding.text;
    Row& row = table.add({decimal(found.saved_microseconds), fmt::format("{:.2f}x", finding.speedup), text});
    if (found.kernel) row.link = link_of(found, *found.kernel, capture);
    if (!finding.addresses.empty()) table.add({"", "", describe_location(finding)});
    table.add({"", "", finding.cure});
  }
  document.heading("Findings, by what they save the whole program");
  document.add(std::move(table));
}

void add_launch_sizes(Document& document, const CaptureResult& capture, const CaptureResult::Kernel& kernel) {
  struct Size {
    std::string words;
    std::size_t first = 0;
    std::size_t launches = 0;
    double microseconds = 0;
  };
  std::vector<Size> sizes;
  for (const std::size_t launch : kernel.launches) {
    const Result& result = capture.result_of(launch);
    const std::string& words = result.kernels.front().description;
    auto size = std::ranges::find(sizes, words, &Size::words);
    if (size == sizes.end()) size = sizes.insert(size, {words, launch});
    ++size->launches;
    size->microseconds += result.microseconds;
  }
  if (sizes.size() < 2) return;
  std::ranges::stable_sort(sizes, std::greater<>(), &Size::microseconds);
  Table table{
      .columns = {{"first"}, {"size", Column::Kind::label}, {"launches"}, {"us"}, {"limit", Column::Kind::label}},
      .is_sortable = true};
  for (const auto& [words, first, launches, microseconds] : sizes) {
    table.add({std::to_string(first), words, grouped(launches), decimal(microseconds),
               limit_of_launch(capture.result_of(first))});
  }
  document.heading("Its launches, by size");
  document.add(std::move(table));
}

}  // namespace smsp
