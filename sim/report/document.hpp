// A report as headings, paragraphs and tables, so that the terminal and the web page say the same.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace smsp {

struct Paragraph {
  enum class Style : std::uint8_t { plain, heading, answer, item, aside };

  std::string text;
  Style style = Style::plain;
};

struct Column {
  /// Text and code wrap when a table is too wide; a bar or heat column draws its cells' shares.
  enum class Kind : std::uint8_t { label, number, text, code, bar, heat };

  std::string title;
  Kind kind = Kind::number;
};

/// Text, or a share from 0 to 1.
using Cell = std::variant<std::string, double>;

struct Row {
  std::vector<Cell> cells;
  std::string note;     ///< more about the row, under it or beside it
  std::string caption;  ///< stands above the row
  std::string link;     ///< on a page, the id of what its first words lead to
};

struct Table {
  std::vector<Column> columns;
  std::vector<Row> rows;
  bool is_sortable = false;  ///< on a page

  Row& add(std::vector<Cell> cells) { return rows.emplace_back(Row{std::move(cells)}); }
};

/// Lines that keep their layout.
struct Drawing {
  std::vector<std::string> lines;
};

struct Document {
  std::vector<std::variant<Paragraph, Table, Drawing>> blocks;

  void add(Table table) { blocks.emplace_back(std::move(table)); }
  void add(Drawing drawing) { blocks.emplace_back(std::move(drawing)); }
  void say(std::string text) { add(std::move(text), Paragraph::Style::plain); }
  void heading(std::string text) { add(std::move(text), Paragraph::Style::heading); }
  void answer(std::string text) { add(std::move(text), Paragraph::Style::answer); }
  void item(std::string text) { add(std::move(text), Paragraph::Style::item); }
  void aside(std::string text) { add(std::move(text), Paragraph::Style::aside); }

 private:
  void add(std::string text, Paragraph::Style style) { blocks.emplace_back(Paragraph{std::move(text), style}); }
};

}  // namespace smsp
