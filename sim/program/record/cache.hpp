// Keeps on disk what the toolkit's programs and the simulator have made of a program's code, so that a second run need
// not wait for them. Any number of processes may share the folder, and it may be deleted at any time.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace smsp::record {

class DiskCache {
 public:
  /// With no folder it keeps nothing. Past `most_bytes`, what was used longest ago goes.
  DiskCache(std::optional<std::filesystem::path> folder, std::uint64_t most_bytes)
      : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  /// What `make` gave this build of smsp for the same key. A cache that cannot be read or written is only slower.
  std::string fetch(std::initializer_list<std::string_view> key, const std::function<std::string()>& make) const;
  [[nodiscard]] std::optional<std::string> find(std::initializer_list<std::string_view> key) const;
  void keep(std::initializer_list<std::string_view> key, const std::string& value) const;

 private:
  void trim() const;

  std::optional<std::filesystem::path> folder_;
  std::uint64_t most_bytes_;
  mutable std::atomic<std::int64_t> bytes_until_trim_ = 0;  ///< which reads the whole folder
};

// The user's own, unless SMSP_CACHE is off.
const DiskCache& code_cache();
const DiskCache& time_cache();

}  // namespace smsp::record
