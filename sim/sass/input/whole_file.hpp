// Reads a file that is not taken line by line.
#pragma once

#include <filesystem>
#include <string>

namespace smsp {

/// Throws InputError, also for a file of more than `most_bytes`.
std::string read_whole_file(const std::filesystem::path& path, std::uint64_t most_bytes);

}  // namespace smsp
