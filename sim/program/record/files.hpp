// Whole files. A failure throws InputError, and leaves no part of a file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace smsp::record {

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view content);

}  // namespace smsp::record
