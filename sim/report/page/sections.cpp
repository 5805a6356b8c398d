// A document as HTML.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "report/markup.hpp"
#include "report/page/parts.hpp"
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

std::string cells_html(const Row& row, std::span<const Column> columns, std::string_view scope) {
  std::string html;
  bool needs_link = !row.link.empty();
  for (std::size_t index = 0; index < row.cells.size(); ++index) {
    const Column::Kind kind = columns[index].kind;
    const auto* text = std::get_if<std::string>(&row.cells[index]);
    if (needs_link && kind != Column::Kind::number && text != nullptr && !text->empty()) {
      html += fmt::format("<td class='{}'><a href='#{}{}'>{}</a>", class_of(kind), scope, row.link, escaped(*text));
      needs_link = false;
    } else {
      html += cell_html(row.cells[index], kind);
    }
  }
  return html;
}

class HtmlWriter {
 public:
  explicit HtmlWriter(std::string_view scope) : scope_(scope) {}

  void operator()(const Paragraph& paragraph) {
    constexpr std::array<std::string_view, 5> kClasses = {"plain", "heading", "answer", "item", "aside"};
    if (paragraph.style == Paragraph::Style::heading) {
      html_ += fmt::format("{}<section>\n<h2>{}</h2>\n", html_.empty() ? "" : "</section>\n", escaped(paragraph.text));
    } else {
      html_ += fmt::format("<p class='{}'>{}</p>\n", kClasses.at(static_cast<std::size_t>(paragraph.style)),
                           escaped(paragraph.text));
    }
  }

  void operator()(const Table& table) { html_ += table_html(table, scope_); }

  void operator()(const Drawing& drawing) {
    for (const auto& line : drawing.lines) html_ += fmt::format("<pre>{}</pre>\n", escaped(line));
  }

  std::string finish() { return html_.empty() ? "" : html_ + "</section>\n"; }

 private:
  std::string_view scope_;
  std::string html_;
};

}  // namespace

std::string table_html(const Table& table, std::string_view scope, std::span<const std::string> attributes) {
  std::string html = "<table><thead><tr>";
  for (const auto& [title, kind] : table.columns) {
    html += table.is_sortable && !title.empty()
                ? fmt::format("<th class='{}'><button>{}</button>", class_of(kind), escaped(title))
                : fmt::format("<th class='{}'>{}", class_of(kind), escaped(title));
  }
  html += "<tbody>\n";
  for (std::size_t index = 0; index < table.rows.size(); ++index) {
    const Row& row = table.rows[index];
    if (!row.caption.empty()) {
      html += fmt::format("<tr><td class='caption' colspan='{}'>{}\n", row.cells.size(), escaped(row.caption));
    }
    html += attributes.empty() ? "<tr>" : fmt::format("<tr {}>", attributes[index]);
    html += cells_html(row, table.columns, scope);
    html += row.note.empty() ? "\n" : fmt::format("<td class='note'>{}\n", escaped(row.note));
  }
  return html + "</table>\n";
}

std::string section_html(std::string_view attributes, std::string_view heading, std::string_view body) {
  return fmt::format("<section {}>\n<h2>{}</h2>\n{}</section>\n", attributes, escaped(heading), body);
}

std::string sections_of(const Document& document, std::string_view scope) {
  HtmlWriter writer(scope);
  for (const auto& block : document.blocks) std::visit(writer, block);
  return writer.finish();
}

}  // namespace smsp
