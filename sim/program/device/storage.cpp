#include "program/device/storage.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <new>

#include "support/error.hpp"
#include "support/text.hpp"

namespace smsp::device {
namespace {

constexpr std::uint64_t kPageBytes = 4096;
constexpr std::uint64_t kLeastMappedBytes = 256 << 10;
constexpr std::align_val_t kAlignment{256};
/// A fill of several times this size maps one pattern again and again, and takes only the pages that then change.
constexpr std::uint64_t kPatternBytes = 32 << 20;

void* checked_mapping(void* start, std::uint64_t bytes) {
  if (start != MAP_FAILED) return start;
  throw InputError(
      fmt::format("this machine has no room for {} bytes of device memory: {}", grouped(bytes), std::strerror(errno)));
}

/// `to` is a whole number of patterns, and starts on a page.
void map_pattern(std::span<std::byte> to, std::byte value) {
  const int file = memfd_create("smsp-fill", MFD_CLOEXEC);
  const std::unique_ptr<const int, void (*)(const int*)> closer(&file, [](const int* open) { close(*open); });
  const auto map = [&](void* at, int flags) {
    return checked_mapping(mmap(at, kPatternBytes, PROT_READ | PROT_WRITE, flags, file, 0), to.size());
  };
  void* pattern =
      ftruncate(file, kPatternBytes) == 0 ? map(nullptr, MAP_SHARED) : checked_mapping(MAP_FAILED, to.size());
  std::memset(pattern, static_cast<int>(value), kPatternBytes);
  munmap(pattern, kPatternBytes);
  for (std::uint64_t at = 0; at < to.size(); at += kPatternBytes) map(&to[at], MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE);
}

}  // namespace

Storage::Storage(std::uint64_t bytes) {
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void* start = bytes < kLeastMappedBytes
                    ? std::memset(operator new(bytes, kAlignment), 0, bytes)
                    : checked_mapping(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, kFlags, -1, 0), bytes);
  bytes_ = {static_cast<std::byte*>(start), bytes};
}

Storage::~Storage() {
  if (bytes_.size() < kLeastMappedBytes) {
    operator delete(bytes_.data(), kAlignment);
  } else {
    munmap(bytes_.data(), bytes_.size());
  }
}

void Storage::write(std::uint64_t offset, std::span<const std::byte> from) {
  static constexpr std::array<std::byte, kPageBytes> kZeros{};
  for (std::uint64_t at = 0; at < from.size(); at += kPageBytes) {
    const std::uint64_t count = std::min(kPageBytes, from.size() - at);
    const auto is_zero = [&](const std::byte* page) { return std::memcmp(page, kZeros.data(), count) == 0; };
    if (!is_zero(&from[at]) || !is_zero(&bytes_[offset + at])) std::memcpy(&bytes_[offset + at], &from[at], count);
  }
}

void Storage::fill(std::uint64_t offset, std::uint64_t count, std::byte value) {
  if (count >= 4 * kPatternBytes) {
    const std::uint64_t first = (offset + kPatternBytes - 1) / kPatternBytes * kPatternBytes;
    const std::uint64_t end = (offset + count) / kPatternBytes * kPatternBytes;
    map_pattern(bytes_.subspan(first, end - first), value);
    fill(offset, first - offset, value);
    return fill(end, offset + count - end, value);
  }
  std::array<std::byte, kPageBytes> page{};
  page.fill(value);
  for (std::uint64_t at = 0; at < count; at += kPageBytes)
    write(offset + at, std::span(page).first(std::min(kPageBytes, count - at)));
}

std::shared_ptr<Storage> Store::make(std::uint64_t bytes) {
  auto storage = std::make_unique<Storage>(bytes);
  bytes_ += bytes;
  return {storage.release(), [this](Storage* ended) {
            bytes_ -= ended->bytes().size();
            remove_label(*ended);
            delete ended;
          }};
}

void Store::remove_label(Storage& storage) {
  if (storage.digest_) labelled_.erase(*storage.digest_);
  storage.digest_.reset();
}

void Store::label(const std::shared_ptr<Storage>& storage, std::optional<Digest> digest) {
  remove_label(*storage);
  if (digest && labelled_.try_emplace(*digest, storage).second) storage->digest_ = digest;
}

std::shared_ptr<Storage> Store::find(Digest digest) const {
  const auto found = labelled_.find(digest);
  return found == labelled_.end() ? nullptr : found->second.lock();
}

}  // namespace smsp::device
