// The source lines beside the instructions.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "report/launch.hpp"
#include "report/listing.hpp"
#include "report/markup.hpp"
#include "report/page/parts.hpp"
#include "report/summary.hpp"
#include "study/metrics/figures.hpp"
#include "support/ratio.hpp"

namespace smsp {
namespace {

std::string attribute_unless_empty(std::string_view name, const std::string& value) {
  return value.empty() ? "" : fmt::format(" {}='{}'", name, escaped(value));
}

/// In the order of their files, where line 9 comes before line 10.
std::string source_pane(const Result& result, std::size_t index) {
  const KernelResult& kernel = result.kernels[index];
  if (kernel.source_lines.empty()) return "";
  std::vector<SourceLineResult> lines = kernel.source_lines;
  std::ranges::sort(lines, {}, [](const SourceLineResult& line) {
    return std::tuple(line.source.substr(0, line.source.rfind(':')), line.source.size(), line.source);
  });
  std::uint64_t cycles = 0;
  for (const SourceLineResult& line : lines) cycles += total_of(line.stalls);
  Table table{{{"time", Column::Kind::heat}, {"line", Column::Kind::label}, {"source", Column::Kind::code}}};
  std::vector<std::string> attributes;
  for (const SourceLineResult& line : lines) {
    table.add({ratio(total_of(line.stalls), cycles), line.source, line.text});
    attributes.push_back(
        attribute_unless_empty("data-line", line.source) +
        attribute_unless_empty("data-hottest", anchor_of(index, hottest_address(kernel, line.source))));
  }
  return fmt::format("<div class='lines'>{}</div>", table_html(table, "", attributes));
}

/// What the findings say of each address, for its tooltip and for the search.
std::map<std::uint64_t, std::string> findings_by_address(const Result& result) {
  std::map<std::uint64_t, std::string> texts;
  for (const Finding& finding : result.findings) {
    for (const std::uint64_t address : finding.addresses) {
      const bool is_worst = address == finding.addresses.front();
      texts[address] +=
          fmt::format("{} {} {} ", finding.text, is_worst ? describe_location(finding) : "", finding.cure);
    }
  }
  return texts;
}

}  // namespace

std::string source_section(const Result& result, std::size_t index, std::string_view scope) {
  const KernelResult& kernel = result.kernels[index];
  std::map<std::uint64_t, std::string> findings = findings_by_address(result);
  Table table = listing_table(kernel);
  std::vector<std::string> attributes;
  for (Row& row : table.rows) {
    row.caption.clear();
    const InstructionResult& instruction = kernel.listing[attributes.size()];
    attributes.push_back(fmt::format("id='{}{}'", scope, anchor_of(index, instruction.address)) +
                         attribute_unless_empty("data-line", instruction.source) +
                         attribute_unless_empty("title", findings[instruction.address]));
  }
  return section_html(
      "class='source wide'", heading_for("Listing", kernel, result),
      fmt::format("<p class='aside'>{}{}</p>\n<input type='search' aria-label='Search' placeholder='Search for an "
                  "opcode, an address, source or a finding'>\n<div class='panes'>{}<div class='instructions'>{}</div>"
                  "</div>\n",
                  kListingLegend,
                  kernel.source_lines.empty() ? "" : " A click or Enter marks a row's line on both sides.",
                  source_pane(result, index), table_html(table, "", attributes)));
}

}  // namespace smsp
