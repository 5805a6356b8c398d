#include "sass/input/whole_file.hpp"

#include <fmt/core.h>

#include <fstream>

#include "support/error.hpp"

namespace smsp {

std::string read_whole_file(const std::filesystem::path& path, std::uint64_t most_bytes) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError({path.string()}, error.message());
  if (size > most_bytes) {
    throw InputError({path.string()}, fmt::format("has {} bytes, and the limit is {}", size, most_bytes));
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw InputError({path.string()}, std::generic_category().message(errno));
  }
  return bytes;
}

}  // namespace smsp
