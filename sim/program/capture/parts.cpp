#include "program/capture/parts.hpp"

#include <fmt/core.h>

#include "sass/input/whole_file.hpp"
#include "support/error.hpp"

namespace smsp {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMostContentBytes = std::uint64_t{2} << 30;

}  // namespace

CaptureParts::CaptureParts(const fs::path& capture_file) : folder_(capture_file.parent_path()) {}

fs::path CaptureParts::find(const std::string& name) const {
  std::error_code error;
  const fs::path inside = fs::weakly_canonical(fs::absolute(folder_ / "."), error) / "";
  // weakly_canonical follows no link after a name that does not exist, so canonical has the last word.
  const fs::path plain = fs::weakly_canonical(inside / name, error);
  fs::path real = error ? fs::path() : fs::canonical(plain, error);
  const fs::path& furthest = error ? plain : real;
  if (fs::path(name).is_absolute() || (!furthest.empty() && !(furthest / "").native().starts_with(inside.native()))) {
    throw InputError(fmt::format("'{}' lies outside the capture's folder", name));
  }
  if (error || name.find('\0') != std::string::npos || !fs::is_regular_file(real, error)) {
    throw InputError(fmt::format("the capture's folder has no file '{}'", name));
  }
  return real;
}

Content CaptureParts::content_of(const std::string& name) {
  const fs::path path = find(name);
  Content& content = contents_[path];
  if (content) return content;
  content = std::make_shared<const std::string>(read_whole_file(path, kMostContentBytes - bytes_read_));
  bytes_read_ += content->size();
  return content;
}

}  // namespace smsp
