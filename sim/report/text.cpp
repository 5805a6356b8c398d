#include "report/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "report/markup.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::size_t kGutter = 2;
constexpr std::size_t kBarColumns = 20;
constexpr std::size_t kNarrowestText = 16;
constexpr double kHot = 0.05;

constexpr std::string_view kNoInk;
constexpr std::string_view kBoldInk = "\033[1m";
constexpr std::string_view kDimInk = "\033[2m";
constexpr std::string_view kAnswerInk = "\033[1;32m";
constexpr std::string_view kBarInk = "\033[36m";
constexpr std::string_view kHotInk = "\033[1;31m";

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80; }

std::size_t columns_of(std::string_view text) { return std::count_if(text.begin(), text.end(), starts_character); }

/// Breaks at spaces where it can. Every word of a report passes through here, so no name can send escape sequences to
/// the terminal.
std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines(1);
  for (const char shown : printable(text)) {
    if (starts_character(shown) && columns_of(lines.back()) == width) {
      const auto space = shown == ' ' ? std::string::npos : lines.back().rfind(' ');
      std::string carried = space == std::string::npos ? "" : lines.back().substr(space + 1);
      lines.back().resize(std::min(space, lines.back().size()));
      lines.push_back(std::move(carried));
      if (shown == ' ') continue;
    }
    lines.back() += shown;
  }
  return lines;
}

std::string bar_of(double share) {
  static constexpr std::array<std::string_view, 2> kEnds = {"", "▌"};
  const auto halves = static_cast<std::size_t>(std::lround(std::clamp(share, 0.0, 1.0) * 2 * kBarColumns));
  std::string bar;
  for (std::size_t full = 0; full < halves / 2; ++full) bar += "█";
  return bar.append(kEnds[halves % 2]);
}

std::string text_of(const Cell& cell, Column::Kind kind) {
  if (const auto* text = std::get_if<std::string>(&cell)) return printable(*text);
  return kind == Column::Kind::bar ? bar_of(std::get<double>(cell)) : percent(std::get<double>(cell));
}

/// Each column starts as wide as its content. Then the widest of those that can wrap shrink until the table fits.
std::vector<std::size_t> widths_of(const Table& table) {
  std::vector<std::size_t> widths;
  for (const Column& column : table.columns) {
    std::size_t width = columns_of(column.title);
    for (const Row& row : table.rows)
      width = std::max(width, columns_of(text_of(row.cells[widths.size()], column.kind)));
    widths.push_back(std::clamp<std::size_t>(width, 1, kTextColumns));
  }
  const auto slack = [&](std::size_t column) {
    const auto kind = table.columns[column].kind;
    const bool wraps = kind == Column::Kind::text || kind == Column::Kind::code;
    return (wraps && widths[column] > kNarrowestText ? kTextColumns : 0) + widths[column];
  };
  while (std::accumulate(widths.begin(), widths.end(), kGutter * widths.size()) > kTextColumns) {
    std::size_t widest = 0;
    for (std::size_t column = 1; column < widths.size(); ++column)
      widest = slack(column) > slack(widest) ? column : widest;
    if (widths[widest] == 1) break;
    --widths[widest];
  }
  return widths;
}

class TextWriter {
 public:
  explicit TextWriter(bool colour) : colour_(colour) {}

  void operator()(const Paragraph& paragraph) {
    using Style = Paragraph::Style;
    const bool opens = paragraph.style == Style::heading || (paragraph.style == Style::answer && !after_answer_);
    if (opens || after_figure_) skip_line();
    after_answer_ = paragraph.style == Style::answer;
    after_figure_ = false;
    switch (paragraph.style) {
      case Style::heading: return write_wrapped(paragraph.text, "", kBoldInk);
      case Style::answer: return write_wrapped(paragraph.text, "  ", kAnswerInk);
      case Style::item: return write_wrapped(paragraph.text, "  - ", kNoInk);
      case Style::aside: return write_wrapped(paragraph.text, "  ", kDimInk);
      case Style::plain: return write_wrapped(paragraph.text, "  ", kNoInk);
    }
  }

  void operator()(const Table& table) {
    begin_figure();
    const auto widths = widths_of(table);
    Row titles;
    for (const Column& column : table.columns) titles.cells.emplace_back(column.title);
    write_row(table, titles, widths, kDimInk);
    for (const Row& row : table.rows) {
      if (!row.caption.empty()) write_wrapped(row.caption, "  ", kBoldInk);
      write_row(table, row, widths, kNoInk);
      if (!row.note.empty()) write_wrapped(row.note, "    ^ ", kDimInk);
    }
  }

  void operator()(const Drawing& drawing) {
    begin_figure();
    for (const auto& line : drawing.lines) write_wrapped(line, "  ", kNoInk);
  }

  std::string finish() { return std::move(text_); }

 private:
  void begin_figure() {
    if (after_figure_) skip_line();
    after_answer_ = false;
    after_figure_ = true;
  }

  void skip_line() {
    if (!text_.empty()) text_ += '\n';
  }

  void end_line() {
    text_.erase(text_.find_last_not_of(' ') + 1);
    text_ += '\n';
  }

  void write(std::string_view text, std::string_view ink) {
    text_ += colour_ && !ink.empty() && !text.empty() ? fmt::format("{}{}\033[0m", ink, text) : std::string(text);
  }

  void write_wrapped(std::string_view text, std::string lead, std::string_view ink) {
    for (const auto& line : wrapped(text, kTextColumns - lead.size())) {
      text_ += lead;
      write(line, ink);
      end_line();
      lead.assign(lead.size(), ' ');
    }
  }

  void write_cell(std::string_view text, Column::Kind kind, std::size_t width, std::string_view ink) {
    const std::size_t padding = width - columns_of(text);
    const bool flush_right = kind == Column::Kind::number || kind == Column::Kind::heat;
    text_.append(kGutter + (flush_right ? padding : 0), ' ');
    write(text, ink);
    text_.append(flush_right ? 0 : padding, ' ');
  }

  void write_row(const Table& table, const Row& row, const std::vector<std::size_t>& widths, std::string_view ink) {
    std::vector<std::vector<std::string>> cells;
    std::size_t height = 1;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      cells.push_back(wrapped(text_of(row.cells[column], table.columns[column].kind), widths[column]));
      height = std::max(height, cells.back().size());
    }
    for (std::size_t line = 0; line < height; ++line) {
      for (std::size_t column = 0; column < widths.size(); ++column) {
        const auto kind = table.columns[column].kind;
        const auto* share = std::get_if<double>(&row.cells[column]);
        const bool hot = share != nullptr && kind == Column::Kind::heat && *share >= kHot;
        const auto plain_ink = kind == Column::Kind::bar ? kBarInk : ink;
        cells[column].resize(height);
        write_cell(cells[column][line], kind, widths[column], hot ? kHotInk : plain_ink);
      }
      end_line();
    }
  }

  bool colour_;
  bool after_answer_ = false;
  bool after_figure_ = false;
  std::string text_;
};

}  // namespace

std::string to_text(const Document& document, bool colour) {
  TextWriter writer(colour);
  for (const auto& block : document.blocks) std::visit(writer, block);
  return writer.finish();
}

}  // namespace smsp
