#include "common/journal.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <cstdio>
#include <fstream>
#include <system_error>

namespace smsp::record {
namespace {

int open_or_throw(const std::filesystem::path& path, int flags) {
  const int file = open(path.c_str(), flags | O_CLOEXEC);
  if (file < 0) throw std::system_error(errno, std::generic_category(), path);
  return file;
}

std::string blob_name(std::string_view bytes) {
  std::array<char, 48> name{};
  std::snprintf(name.data(), name.size(), "%016zx-%zu.bin", std::hash<std::string_view>{}(bytes), bytes.size());
  return name.data();
}

}  // namespace

Journal::Journal() {
  const char* folder = std::getenv(kFolderVariable);
  if (folder == nullptr) throw std::runtime_error("this library works only under smsp capture");
  folder_ = folder;
  const int counters = open_or_throw(folder_ / kCountersFile, O_RDWR);
  void* mapped = mmap(nullptr, sizeof(Counters), PROT_READ | PROT_WRITE, MAP_SHARED, counters, 0);
  close(counters);
  if (mapped == MAP_FAILED) throw std::system_error(errno, std::generic_category(), folder_ / kCountersFile);
  counters_ = static_cast<Counters*>(mapped);
  journal_ = open_or_throw(folder_ / kJournalFile, O_WRONLY | O_APPEND);
  settings_ = nlohmann::json::parse(std::ifstream(folder_ / kSettingsFile));
}

void Journal::start_range() {
  if (!in_range_.exchange(true)) ++ranges_;
}

void Journal::stop_range() { in_range_ = false; }

bool Journal::matches(const std::string& kernel) const {
  if (settings_.profiler_range && !in_range_) return false;
  if (settings_.kernels.empty()) return true;
  const std::string plain = boost::core::demangle(kernel.c_str());
  return std::ranges::any_of(settings_.kernels, [&](const std::string& part) {
    return kernel.find(part) != std::string::npos || plain.find(part) != std::string::npos;
  });
}

std::optional<Place> Journal::admit(const std::string& kernel) {
  ++counters_->launched;
  if (!matches(kernel)) return std::nullopt;
  const std::uint64_t index = counters_->matched++;
  if (index < settings_.skip || index - settings_.skip >= settings_.count) return std::nullopt;
  return Place{index, ranges_};
}

void Journal::add(const Place& place, nlohmann::json keys) {
  keys["index"] = place.index;
  if (settings_.profiler_range) keys["profiler_range"] = place.range - 1;
  append(keys);
}

void Journal::name_gpu(const std::string& name) { append({{"gpu", name}}); }

void Journal::note(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  if (notes_.insert(text).second) append({{"note", text}});
}

std::string Journal::store(std::string_view bytes) {
  std::string name = blob_name(bytes);
  if (!std::filesystem::exists(folder_ / kBlobFolder / name)) write_blob(name, bytes);
  return name;
}

std::optional<std::string> Journal::store_content(std::string_view bytes) {
  std::string name = blob_name(bytes);
  if (std::filesystem::exists(folder_ / kBlobFolder / name)) return name;
  // Large contents leave room for small ones, which are more often counts and offsets.
  constexpr std::size_t kLarge = 1 << 20;
  const std::uint64_t most = bytes.size() > kLarge ? kMostContentBytes / 4 * 3 : kMostContentBytes;
  if (counters_->content_bytes.fetch_add(bytes.size()) + bytes.size() > most) {
    counters_->content_bytes -= bytes.size();
    note("The buffers' contents would have passed the limit of 1 GiB, so some later launches lack theirs.");
    return std::nullopt;
  }
  write_blob(name, bytes);
  return name;
}

/// The name appears only once the file is whole, as another process may be storing the same bytes.
void Journal::write_blob(const std::string& name, std::string_view bytes) {
  const std::filesystem::path partial = folder_ / ("partial-" + std::to_string(gettid()));
  if (!std::ofstream(partial, std::ios::binary).write(bytes.data(), std::ssize(bytes)).flush()) {
    throw std::system_error(errno, std::generic_category(), partial);
  }
  std::filesystem::rename(partial, folder_ / kBlobFolder / name);
}

void Journal::append(const nlohmann::json& line) const {
  // The line break comes first, so that a line that was cut short cannot spoil the next.
  const std::string text = '\n' + line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  if (write(journal_, text.data(), text.size()) != std::ssize(text)) {
    throw std::system_error(errno, std::generic_category(), folder_ / kJournalFile);
  }
}

}  // namespace smsp::record
