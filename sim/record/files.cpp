#include "record/files.hpp"

#include <cerrno>
#include <fstream>
#include <system_error>

#include "isa/error.hpp"

namespace smsp::record {

std::string read_file(const std::filesystem::path& path) {
  std::string content(std::filesystem::file_size(path), '\0');
  if (!std::ifstream(path, std::ios::binary).read(content.data(), std::ssize(content))) {
    throw InputError({path}, "cannot be read: " + std::generic_category().message(errno));
  }
  return content;
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  if (!std::ofstream(path, std::ios::binary).write(content.data(), std::ssize(content)).flush()) {
    throw InputError({path}, "cannot be written: " + std::generic_category().message(errno));
  }
}

}  // namespace smsp::record
