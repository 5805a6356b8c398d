// Standard output and files. A write that fails throws InputError.
#pragma once

#include <string>
#include <string_view>

#include "report/document.hpp"

namespace smsp {

inline constexpr std::string_view kStandardOutput = "-";

void print(std::string_view text);

/// In colour only on a terminal, and not with NO_COLOR set.
void print(const Document& document);
void print_to_error(const Document& document);

/// The file then holds all of `content`, or else what it held before.
void write_whole_file(const std::string& path, std::string_view content);

/// Refuses a path that could not be written, so that no run is wasted on it.
void check_writable(const std::string& path);

}  // namespace smsp
