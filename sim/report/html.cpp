#include "report/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "report/capture.hpp"
#include "report/comparison.hpp"
#include "report/explanation.hpp"
#include "report/launch.hpp"
#include "report/listing.hpp"
#include "report/markup.hpp"
#include "report/page/assets.hpp"
#include "report/page/parts.hpp"
#include "report/program.hpp"
#include "report/summary.hpp"
#include "report/sweep.hpp"
#include "support/kernel_labels.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::size_t kAccessesOnPage = 16;
constexpr std::size_t kLongestNameOnPage = 80;

std::string page_of(std::string_view title, std::string_view body) {
  return fmt::format(
      "<!doctype html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
      "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
      "<title>{} - smsp</title>\n<style>{}</style>\n<main>\n{}</main>\n<script>{}</script>\n</html>\n",
      escaped(title), kPageStyle, body, kPageScript);
}

/// The answer, the peaks, the findings and the two charts that go with them.
std::string summary_sections(const Result& result, std::string_view scope) {
  Document document;
  add_answer(document, result);
  add_peaks(document, result);
  add_findings(document, result);
  return sections_of(document, scope) + roofline_section(std::array{NamedResult{"", &result}}) + memory_section(result);
}

/// Stays collapsed until the reader opens it, or follows a link to `id` or into it. `causes` may hold more to show.
std::string folded_run(const std::string& id, std::string_view title, const Result& result, Document causes = {}) {
  const std::string scope = id + '-';
  add_hot_spots(causes, result);
  add_assumptions(causes, result.assumptions);
  return fmt::format("<details id='{}'><summary>{}</summary><div>\n{}{}{}</div></details>\n", id, escaped(title),
                     summary_sections(result, scope), sections_of(causes, scope),
                     result.kernels.front().listing.empty() ? "" : source_section(result, 0, scope));
}

}  // namespace

std::string to_html(const Result& result, const Timeline& timeline) {
  Document causes;
  add_limits(causes, result);
  add_accesses(causes, result, kAccessesOnPage);
  add_hot_spots(causes, result);
  add_breakdown(causes, result);
  add_bounds(causes, result);
  add_assumptions(causes, result.assumptions);
  // A launch opens with its pictures. A loop has only the timeline, which its figures should come before.
  const std::string pictures =
      blocks_section(result) + overview_section(result, timeline) + timeline_section(result, timeline);
  std::string body =
      summary_sections(result, "") + (result.gpu ? pictures + sections_of(causes) : sections_of(causes) + pictures);
  for (std::size_t index = 0; index < result.kernels.size(); ++index) body += source_section(result, index);
  return page_of(kernel_title(result.kernels.front().name), body);
}

std::string to_html(const CaptureResult& capture) {
  // The timeline follows the answer, which ends at the second heading.
  Document answer = report_of(capture, kLongestNameOnPage);
  const auto second = std::find_if(answer.blocks.begin() + 1, answer.blocks.end(), [](const auto& block) {
    return std::holds_alternative<Paragraph>(block) && std::get<Paragraph>(block).style == Paragraph::Style::heading;
  });
  const Document tables{{second, answer.blocks.end()}};
  answer.blocks.erase(second, answer.blocks.end());
  std::string body = sections_of(answer) + streams_section(capture) + sections_of(tables);

  const std::vector<std::string> labels = labels_of_kernels(capture, kLongestNameOnPage);
  for (std::size_t index = 0; index < labels.size(); ++index) {
    const CaptureResult::Kernel& kernel = capture.kernels[index];
    Document sizes;
    add_launch_sizes(sizes, capture, kernel);
    body += folded_run(
        anchor_of_kernel(index),
        fmt::format("{}: {} us, {}. Its longest is launch {}", labels[index], decimal(kernel.microseconds),
                    percent(ratio(kernel.microseconds, capture.microseconds_of_all_devices())), kernel.longest),
        capture.result_of(kernel.longest), sizes);
  }
  return page_of(capture.file, body);
}

std::string to_html(const Sweep& sweep) {
  const Plot plot = plot_of(sweep);
  return page_of(plot.title, sections_of(report_of(sweep)) + section_html("", "Plot", to_svg(plot)));
}

std::string to_html(const Comparison& comparison) {
  const std::array sides = {NamedResult{"A", &comparison.before}, NamedResult{"B", &comparison.after}};
  return page_of("Comparison", sections_of(report_of(comparison)) + roofline_section(sides) +
                                   folded_run("a", "A by itself", comparison.before) +
                                   folded_run("b", "B by itself", comparison.after));
}

std::string to_html(const CaptureComparison& comparison) {
  return page_of("Comparison", sections_of(report_of(comparison)));
}

std::string to_html(std::string_view title, const Document& document) { return page_of(title, sections_of(document)); }

}  // namespace smsp
