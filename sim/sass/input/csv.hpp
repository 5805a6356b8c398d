// The cells of a row that Nsight Compute or a spreadsheet wrote.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "sass/input/lines.hpp"

namespace smsp {

/// A cell's place in its line, inside any quotes, so that an error can point into it.
struct CsvCell {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// A spreadsheet may have saved the file with semicolons or tabs.
char separator_of(std::string_view header);

std::vector<CsvCell> cells_of(std::string_view row, char separator);

std::string_view text_of(const Line& line, CsvCell cell);

}  // namespace smsp
