// Where smsp keeps what it can make again.
#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace smsp {

/// A folder under smsp/ in XDG_CACHE_HOME or in ~/.cache, which may not exist yet. Nothing if SMSP_CACHE is off, or
/// there is no home.
std::optional<std::filesystem::path> cache_folder(std::string_view name);

}  // namespace smsp
