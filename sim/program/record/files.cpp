#include "program/record/files.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "sass/input/whole_file.hpp"
#include "support/error.hpp"

namespace smsp::record {

std::string read_file(const std::filesystem::path& path) {
  return read_whole_file(path, std::filesystem::file_size(path));
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  if (!std::ofstream(path, std::ios::binary).write(content.data(), std::ssize(content)).flush()) {
    const std::string cause = std::generic_category().message(errno);
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
    throw InputError({path}, "cannot be written: " + cause);
  }
}

}  // namespace smsp::record
