// Where smsp run keeps a capture that nobody asked for, so that a kernel can be examined afterwards.
#pragma once

#include <filesystem>
#include <optional>

namespace smsp {

/// A folder of the user's cache that does not exist yet. Makes room by removing the oldest. Returns nothing if caches
/// are turned off, or if there is no place for one.
std::optional<std::filesystem::path> new_run_folder();

}  // namespace smsp
