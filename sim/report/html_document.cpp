#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/html_parts.hpp"
#include "report/markup.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

std::string_view class_of(Column::Kind kind) {
  constexpr std::array<std::string_view, 6> kClasses = {"label", "number", "text", "code", "bar", "heat"};
  return kClasses.at(static_cast<std::size_t>(kind));
}

std::string cell_html(const Cell& cell, Column::Kind kind) {
  if (const auto* text = std::get_if<std::string>(&cell)) {
    return fmt::format("<td class='{}'>{}", class_of(kind), escaped(*text));
  }
  const double share = std::clamp(std::get<double>(cell), 0.0, 1.0);
  if (kind == Column::Kind::bar) return fmt::format("<td class='bar'><div style='width:{}'></div>", percent(share));
  // The square root gives the many small shares of a long listing visibly different colours.
  return fmt::format("<td class='{}' style='--share:{:.2f}'>{}", class_of(kind), std::sqrt(share), percent(share));
}

class HtmlWriter {
 public:
  void operator()(const Paragraph& paragraph) {
    constexpr std::array<std::string_view, 5> kClasses = {"plain", "heading", "answer", "item", "aside"};
    if (paragraph.style == Paragraph::Style::heading) {
      html_ += fmt::format("{}<section>\n<h2>{}</h2>\n", html_.empty() ? "" : "</section>\n", escaped(paragraph.text));
    } else {
      html_ += fmt::format("<p class='{}'>{}</p>\n", kClasses.at(static_cast<std::size_t>(paragraph.style)),
                           escaped(paragraph.text));
    }
  }

  void operator()(const Table& table) { html_ += table_html(table); }

  void operator()(const Drawing& drawing) {
    for (const auto& line : drawing.lines) html_ += fmt::format("<pre>{}</pre>\n", escaped(line));
  }

  std::string finish() { return html_.empty() ? "" : html_ + "</section>\n"; }

 private:
  std::string html_;
};

}  // namespace

std::string table_html(const Table& table, std::span<const std::string> attributes) {
  std::string html = "<table><thead><tr>";
  for (const auto& [title, kind] : table.columns)
    html += fmt::format("<th class='{}'>{}", class_of(kind), escaped(title));
  html += "<tbody>\n";
  for (std::size_t index = 0; index < table.rows.size(); ++index) {
    const Row& row = table.rows[index];
    if (!row.caption.empty()) {
      html += fmt::format("<tr><td class='caption' colspan='{}'>{}\n", row.cells.size(), escaped(row.caption));
    }
    html += attributes.empty() ? "<tr>" : fmt::format("<tr {}>", attributes[index]);
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      html += cell_html(row.cells[column], table.columns[column].kind);
    }
    html += row.note.empty() ? "\n" : fmt::format("<td class='note'>{}\n", escaped(row.note));
  }
  return html + "</table>\n";
}

std::string section_html(std::string_view attributes, std::string_view heading, std::string_view body) {
  return fmt::format("<section {}>\n<h2>{}</h2>\n{}</section>\n", attributes, escaped(heading), body);
}

std::string sections_of(const Document& document) {
  HtmlWriter writer;
  for (const auto& block : document.blocks) std::visit(writer, block);
  return writer.finish();
}

}  // namespace smsp
