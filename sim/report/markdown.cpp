#include "report/markdown.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>

#include "report/markup.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

std::string as_plain_markdown(std::string_view text) {
  constexpr std::string_view kSpecial = "\\`*_[]<>|&~#";
  std::string plain;
  for (const char letter : printable(text)) {
    if (kSpecial.find(letter) != std::string_view::npos) plain += '\\';
    plain += letter;
  }
  return plain;
}

/// A table is cut at its bars before anything else is read, and only a backslash that stands alone keeps one.
std::string as_code_span(std::string_view text) {
  if (text.empty()) return "";
  std::string code = printable(text);
  boost::replace_all(code, "\\|", "\\ |");
  boost::replace_all(code, "|", "\\|");
  std::string fence = "`";
  while (code.find(fence) != std::string::npos) fence += '`';
  return fence.size() == 1 ? fence + code + fence : fmt::format("{0} {1} {0}", fence, code);
}

std::string markdown_of(const Paragraph& paragraph) {
  std::string text = as_plain_markdown(paragraph.text);
  switch (paragraph.style) {
    case Paragraph::Style::heading: return "### " + text;
    case Paragraph::Style::answer: return "**" + text + "**";
    case Paragraph::Style::item: return "- " + text;
    default: return text;
  }
}

std::string markdown_of(const Table& table) {
  std::string titles = "|";
  std::string rule = "\n|";
  for (const Column& column : table.columns) {
    titles += fmt::format(" {} |", as_plain_markdown(column.title));
    rule += column.kind == Column::Kind::number ? "--:|" : "---|";
  }
  std::string rows;
  for (const Row& row : table.rows) {
    rows += "\n|";
    for (std::size_t index = 0; index < row.cells.size(); ++index) {
      const auto* text = std::get_if<std::string>(&row.cells[index]);
      const bool is_code = table.columns[index].kind == Column::Kind::code;
      rows += fmt::format(" {} |", text == nullptr ? percent(std::get<double>(row.cells[index]))
                                   : is_code       ? as_code_span(*text)
                                                   : as_plain_markdown(*text));
    }
  }
  return titles + rule + rows;
}

std::string markdown_of(const Drawing& drawing) {
  std::vector<std::string> lines;
  lines.reserve(drawing.lines.size());
  for (const std::string& line : drawing.lines) lines.push_back("    " + printable(line));
  return joined(lines, "\n");
}

}  // namespace

std::string to_markdown(const Document& document) {
  std::vector<std::string> blocks;
  blocks.reserve(document.blocks.size());
  for (const auto& block : document.blocks) {
    blocks.push_back(std::visit([](const auto& each) { return markdown_of(each); }, block));
  }
  return joined(blocks, "\n\n") + '\n';
}

}  // namespace smsp
