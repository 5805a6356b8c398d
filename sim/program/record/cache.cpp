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
  if (!folder_) return make();
  const fs::path file = *folder_ / entry_name(key);
  if (std::optional<std::string> value = value_in(file)) {
    std::error_code ignored;
    fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
    return std::move(*value);
  }
  std::string value = make();
  store(file, value);
  return value;
}

void DiskCache::store(const fs::path& file, const std::string& value) const try {
  // Entries hold the program's code, so only a folder that the user has made beforehand is open to others.
  if (fs::create_directories(*folder_)) fs::permissions(*folder_, fs::perms::owner_all);
  const fs::path partial = fmt::format("{}.{}", file.string(), gettid());
  write_file(partial, value + hash_of(value));
  fs::rename(partial, file);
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
    total += bytes;
    if (total > most_bytes_) fs::remove(file);
  }
}

const DiskCache& code_cache() {
  constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 30;
  static const DiskCache cache(cache_folder("code"), kMostBytes);
  return cache;
}

}  // namespace smsp::record
