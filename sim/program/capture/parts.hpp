// The files that a capture names: its code and its data.
#pragma once

#include <filesystem>
#include <map>

#include "sass/isa/launch.hpp"

namespace smsp {

class CaptureParts {
 public:
  explicit CaptureParts(const std::filesystem::path& capture_file);

  /// Throws InputError unless `name` is a regular file inside the capture's folder, with links followed.
  [[nodiscard]] std::filesystem::path find(const std::string& name) const;
  /// Each file is read once.
  Content content_of(const std::string& name);

 private:
  std::filesystem::path folder_;
  std::map<std::filesystem::path, Content> contents_;
  std::uint64_t bytes_read_ = 0;
};

}  // namespace smsp
