#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "report/html_parts.hpp"
#include "report/listing.hpp"
#include "report/markup.hpp"
#include "report/summary.hpp"
#include "study/metrics/figures.hpp"
#include "support/ratio.hpp"

namespace smsp {
namespace {

std::string line_attribute(const std::string& source) {
  return source.empty() ? "" : fmt::format("data-line='{}'", escaped(source));
}

/// In the order of their files, where line 9 comes before line 10.
std::string source_pane(const KernelResult& kernel) {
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
    attributes.push_back(line_attribute(line.source));
  }
  return fmt::format("<div class='lines'>{}</div>", table_html(table, attributes));
}

}  // namespace

std::string source_section(const Result& result, const KernelResult& kernel) {
  Table table = listing_table(kernel);
  std::vector<std::string> attributes;
  for (Row& row : table.rows) {
    row.caption.clear();
    attributes.push_back(line_attribute(kernel.listing[attributes.size()].source));
  }
  return section_html(
      "class='source wide'", heading_for("Listing", kernel, result),
      fmt::format("<p class='aside'>{}{}</p>\n<input type='search' aria-label='Search' placeholder='Search for an "
                  "opcode, an address or source'>\n<div class='panes'>{}<div>{}</div></div>\n",
                  kListingLegend, kernel.source_lines.empty() ? "" : " Click a row to mark its line on both sides.",
                  source_pane(kernel), table_html(table, attributes)));
}

}  // namespace smsp
