#include "common/journal.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <fstream>
#include <system_error>

#include "program/record/channel.hpp"
#include "program/record/file_names.hpp"

namespace smsp::record {
namespace {

int open_or_throw(const std::filesystem::path& path, int flags) {
  const int file = open(path.c_str(), flags | O_CLOEXEC);
  if (file < 0) throw std::system_error(errno, std::generic_category(), path);
  return file;
}

/// Returns 0, or the errno. A write that the disk cuts short gives none, but the next one does.
int write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return errno;
    if (written > 0) bytes.remove_prefix(written);
  }
  return 0;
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

std::optional<Admission> Journal::admit(const std::string& kernel) {
  ++counters_->launched;
  if (!matches(kernel)) return std::nullopt;
  const std::uint64_t index = counters_->matched++;
  if (index < settings_.skip || index - settings_.skip >= settings_.count) return std::nullopt;
  if (counters_->journal_error != 0) {
    ++counters_->lost;
    return std::nullopt;
  }
  return Admission{index, ranges_};
}

void Journal::leave_out_repeat() {
  ++counters_->launched;
  ++counters_->repeats;
}

std::optional<Admission> Journal::admit_transfer() {
  const std::uint64_t launches = counters_->matched;
  const bool is_chosen = settings_.kernels.empty() && matches("") && launches >= settings_.skip &&
                         launches - settings_.skip <= settings_.count && counters_->journal_error == 0;
  if (!is_chosen || counters_->transfers++ >= kMostTransfers) return std::nullopt;
  return Admission{.range = ranges_};
}

void Journal::add_transfer(const Admission& admission, nlohmann::json keys) {
  if (settings_.profiler_range) keys["profiler_range"] = admission.range - 1;
  append({{"transfer", std::move(keys)}});
}

void Journal::add(const Admission& admission, nlohmann::json keys) {
  keys["index"] = admission.index;
  if (settings_.profiler_range) keys["profiler_range"] = admission.range - 1;
  if (!append(keys) && keys.contains("buffers")) ++counters_->lost;
}

void Journal::describe_card(const nlohmann::json& card) { append({{"card", card}}); }

void Journal::name_gpu(const std::string& name, const std::string& device) {
  append({{"gpu", name}, {"device", device}});
}

nlohmann::json Journal::ask(const char* kind, const nlohmann::json& about) const {
  const Channel channel(folder_ / kSocketFile);
  channel.send({{kind, about}});
  return answer_in(channel.receive());
}

void Journal::note(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  if (notes_.insert(text).second) append({{"note", text}});
}

std::string Journal::store(std::string_view bytes) {
  std::string name = blob_name(bytes);
  if (std::filesystem::exists(folder_ / kBlobFolder / name)) return name;
  if (const int error = write_blob(name, bytes)) throw std::system_error(error, std::generic_category(), folder_);
  return name;
}

std::optional<std::string> Journal::store_content(std::string_view bytes) {
  std::string name = blob_name(bytes);
  if (std::filesystem::exists(folder_ / kBlobFolder / name)) return name;
  if (counters_->content_bytes.fetch_add(bytes.size()) + bytes.size() > room_for_content_of(bytes.size())) {
    counters_->content_bytes -= bytes.size();
    note("The buffers' contents would have passed the limit of 2 GB, so some later launches lack theirs.");
    return std::nullopt;
  }
  const int error = write_blob(name, bytes);
  if (error == 0) return name;
  counters_->content_error = error;
  return std::nullopt;
}

/// The name appears only once the file is whole, as another process may be storing the same bytes.
int Journal::write_blob(const std::string& name, std::string_view bytes) {
  const std::filesystem::path partial = folder_ / ("partial-" + std::to_string(gettid()));
  const int file = open(partial.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
  if (file < 0) return errno;
  int error = write_all(file, bytes);
  close(file);
  if (error == 0 && rename(partial.c_str(), (folder_ / kBlobFolder / name).c_str()) != 0) error = errno;
  if (error != 0) unlink(partial.c_str());
  return error;
}

bool Journal::append(const nlohmann::json& line) {
  // The line break comes first, so that a line that was cut short cannot spoil the next.
  const int error = write_all(journal_, '\n' + line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  if (error != 0) counters_->journal_error = error;
  return error == 0;
}

}  // namespace smsp::record
