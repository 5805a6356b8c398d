#include "program/record/destination.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "program/record/file_names.hpp"
#include "program/record/files.hpp"
#include "program/record/protocol.hpp"
#include "support/error.hpp"

namespace smsp::record {
namespace {

namespace fs = std::filesystem;

/// The name appears in one step, and replaces a link instead of following it.
void put_file(const fs::path& from, const fs::path& to) {
  const fs::path partial = to.parent_path() / fmt::format(".partial.{}", getpid());
  const std::string bytes = read_file(from);
  fs::remove(partial);
  // std::filesystem::copy_file reports a full disk as an input/output error.
  if (!std::ofstream(partial, std::ios::binary).write(bytes.data(), std::ssize(bytes)).flush()) {
    const std::error_code failure(errno, std::generic_category());
    // A second name for the file needs no room, if both folders are on the same full disk.
    std::error_code elsewhere;
    fs::remove(partial);
    fs::create_hard_link(from, partial, elsewhere);
    if (elsewhere) throw fs::filesystem_error("copy", to, failure);
  }
  fs::rename(partial, to);
}

}  // namespace

Destination::Destination(fs::path folder, bool replace) : folder_(std::move(folder)) {
  fs::path existing = fs::absolute(folder_);
  for (; !fs::exists(existing); existing = existing.parent_path()) made_.push_back(existing);
  if (!fs::is_directory(existing)) throw InputError({existing}, "is not a folder");
  if (access(existing.c_str(), W_OK | X_OK) != 0) {
    throw InputError({existing}, fmt::format("cannot take the capture: {}", std::strerror(errno)));
  }
  for (const char* kind : {kCodeFolder, kBlobFolder}) {
    if (fs::is_symlink(folder_ / kind))
      throw InputError({folder_ / kind}, "is a link, and a capture stays in its folder");
  }
  fs::create_directories(folder_);
  lock_ = open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const bool is_taken = flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (!is_taken && (replace || !holds_capture())) return;
  close(lock_);
  throw InputError({folder_}, is_taken ? "another smsp capture is writing to this folder; choose another"
                                       : "holds a capture already; choose another folder, or replace it with --force");
}

Destination::~Destination() {
  for (const fs::path& folder : made_) rmdir(folder.c_str());
  close(lock_);
}

bool Destination::holds_capture() const { return fs::exists(folder_ / kCaptureFile); }

/// So that --force leaves none of its data behind. The folder may hold the user's own files too, so only names that the
/// capture lists and that smsp would have chosen count.
std::vector<fs::path> Destination::parts_of_earlier_capture() const {
  std::vector<fs::path> parts;
  if (!holds_capture()) return parts;
  const std::string capture = read_file(folder_ / kCaptureFile);
  for (const char* kind : {kCodeFolder, kBlobFolder}) {
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder_ / kind, missing)) {
      const std::string name = entry.path().filename();
      const bool is_hash = name.find_first_not_of("0123456789abcdef") == kHashDigits;
      if (is_hash && capture.find(name) != std::string::npos) parts.push_back(fs::path(kind) / name);
    }
  }
  return parts;
}

void Destination::deliver(const CaptureWriter::Written& written) const {
  const std::vector<fs::path> earlier = parts_of_earlier_capture();
  std::vector<fs::path> added;
  try {
    for (const auto* files : {&written.code, &written.contents}) {
      for (const std::string& file : *files) {
        const fs::path path = folder_ / file;
        if (fs::create_directories(path.parent_path())) added.push_back(path.parent_path());
        if (!fs::exists(path)) added.push_back(path);
        put_file(written.capture.parent_path() / file, path);
      }
    }
    put_file(written.capture, folder_ / kCaptureFile);
  } catch (const fs::filesystem_error&) {
    std::error_code ignored;
    for (auto path = added.rbegin(); path != added.rend(); ++path) fs::remove(*path, ignored);
    throw;
  }
  for (const fs::path& part : earlier) {
    if (!written.code.contains(part) && !written.contents.contains(part)) fs::remove(folder_ / part);
  }
}

}  // namespace smsp::record
