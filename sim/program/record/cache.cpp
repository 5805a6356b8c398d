#include "program/record/cache.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <system_error>
#include <tuple>
#include <vector>

#include "program/record/file_names.hpp"
#include "program/record/files.hpp"
#include "support/cache_folder.hpp"
#include "support/error.hpp"

namespace smsp::record {
namespace {

namespace fs = std::filesystem;

std::string entry_name(std::initializer_list<std::string_view> key) {
  static const std::string build = blob_name(read_file("/proc/self/exe"));
  std::string all = build;
  for (const std::string_view part : key) all += blob_name(part);
  const XXH128_hash_t hash = XXH3_128bits(all.data(), all.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

/// A file takes at least a block of the disk.
std::uint64_t room_for(std::uint64_t bytes) { return std::max<std::uint64_t>(bytes, 4096); }

/// An entry ends with the hash of the rest, so one that was cut short or changed is made again.
std::optional<std::string> value_in(const fs::path& file) try {
  std::string bytes = read_file(file);
  const std::size_t size = bytes.size() - std::min(bytes.size(), kHashDigits);
  if (hash_of(std::string_view(bytes).substr(0, size)) != bytes.substr(size)) return std::nullopt;
  bytes.resize(size);
  return bytes;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

}  // namespace

std::string DiskCache::fetch(std::initializer_list<std::string_view> key,
                             const std::function<std::string()>& make) const {
  if (std::optional<std::string> value = find(key)) return std::move(*value);
  std::string value = make();
  keep(key, value);
  return value;
}

std::optional<std::string> DiskCache::find(std::initializer_list<std::string_view> key) const {
  if (!folder_) return std::nullopt;
  const fs::path file = *folder_ / entry_name(key);
  std::error_code ignored;
  fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
  return value_in(file);
}

void DiskCache::keep(std::initializer_list<std::string_view> key, const std::string& value) const try {
  constexpr int kTrimsPerFill = 16;
  if (!folder_) return;
  const fs::path file = *folder_ / entry_name(key);
  // Entries hold the program's code, so only a folder that the user has made beforehand is open to others.
  if (fs::create_directories(*folder_)) fs::permissions(*folder_, fs::perms::owner_all);
  const fs::path partial = fmt::format("{}.{}", file.string(), gettid());
  write_file(partial, value + hash_of(value));
  fs::rename(partial, file);
  if ((bytes_until_trim_ -= static_cast<std::int64_t>(room_for(value.size()))) > 0) return;
  bytes_until_trim_ = static_cast<std::int64_t>(most_bytes_ / kTrimsPerFill);
  trim();
} catch (const std::runtime_error&) {
  // The folder is read-only, full or gone.
}

void DiskCache::trim() const {
  std::vector<std::tuple<fs::file_time_type, std::uint64_t, fs::path>> entries;
  for (const fs::directory_entry& entry : fs::directory_iterator(*folder_))
    entries.emplace_back(entry.last_write_time(), entry.file_size(), entry.path());
  std::ranges::sort(entries, std::greater());
  std::uint64_t total = 0;
  for (const auto& [used, bytes, file] : entries) {
    total += room_for(bytes);
    if (total > most_bytes_) fs::remove(file);
  }
}

const DiskCache& code_cache() {
  constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 30;
  static const DiskCache cache(cache_folder("code"), kMostBytes);
  return cache;
}

const DiskCache& time_cache() {
  constexpr std::uint64_t kMostBytes = std::uint64_t{256} << 20;
  static const DiskCache cache(cache_folder("times"), kMostBytes);
  return cache;
}

}  // namespace smsp::record
