#include "sass/input/csv.hpp"

namespace smsp {

char separator_of(std::string_view header) {
  const std::size_t first = header.find_first_of(",;\t");
  return first == std::string_view::npos ? ',' : header[first];
}

std::vector<CsvCell> cells_of(std::string_view row, char separator) {
  std::vector<CsvCell> cells;
  std::size_t begin = 0;
  bool quoted = false;
  for (std::size_t i = 0; i <= row.size(); ++i) {
    if (i < row.size() && row[i] == '"') quoted = !quoted;
    if (i < row.size() && (quoted || row[i] != separator)) continue;
    const std::string_view cell = row.substr(begin, i - begin);
    const std::size_t first = cell.find_first_not_of(" \"");
    cells.push_back(first == std::string_view::npos ? CsvCell{begin, begin}
                                                    : CsvCell{begin + first, begin + cell.find_last_not_of(" \"") + 1});
    begin = i + 1;
  }
  return cells;
}

std::string_view text_of(const Line& line, CsvCell cell) {
  return std::string_view(line.text).substr(cell.begin, cell.end - cell.begin);
}

}  // namespace smsp
