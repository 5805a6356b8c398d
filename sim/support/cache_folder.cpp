#include "support/cache_folder.hpp"

#include <cstdlib>

namespace smsp {

std::optional<std::filesystem::path> cache_folder(std::string_view name) {
  namespace fs = std::filesystem;
  const auto variable = [](const char* key) -> std::string_view {
    const char* value = std::getenv(key);
    return value != nullptr ? value : "";
  };
  const fs::path caches =
      variable("XDG_CACHE_HOME").empty() ? fs::path(variable("HOME")) / ".cache" : fs::path(variable("XDG_CACHE_HOME"));
  if (variable("SMSP_CACHE") == "off" || caches.is_relative()) return std::nullopt;
  return caches / "smsp" / name;
}

}  // namespace smsp
