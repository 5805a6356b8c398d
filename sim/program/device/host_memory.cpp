#include "program/device/host_memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "program/device/addresses.hpp"
#include "support/error.hpp"

namespace smsp::device {

HostMemory::~HostMemory() {
  if (mapping_ != nullptr) munmap(mapping_, kSharedBytes);
  if (file_ >= 0) close(file_);
}

std::byte* HostMemory::shared_at(std::uint64_t address) {
  if (mapping_ == nullptr) {
    file_ = memfd_create("smsp-shared", MFD_CLOEXEC);
    void* start = file_ >= 0 && ftruncate(file_, kSharedBytes) == 0
                      ? mmap(nullptr, kSharedBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0)
                      : MAP_FAILED;
    if (start == MAP_FAILED)
      throw InputError(fmt::format("managed and pinned memory cannot be made: {}", std::strerror(errno)));
    madvise(start, kSharedBytes, MADV_DONTDUMP);
    mapping_ = static_cast<std::byte*>(start);
  }
  return mapping_ + (address - kFirstSharedAddress);
}

std::string HostMemory::shared_file() {
  shared_at(kFirstSharedAddress);
  return fmt::format("/proc/{}/fd/{}", getpid(), file_);
}

void HostMemory::discard(const Range& shared) { madvise(shared_at(shared.lower()), bytes_in(shared), MADV_REMOVE); }

void HostMemory::read(std::uint64_t address, std::span<std::byte> to) {
  if (!is_shared_address(address)) return host_.read(address, to);
  std::memcpy(to.data(), shared_at(address), to.size());
}

void HostMemory::write(std::uint64_t address, std::span<const std::byte> from) {
  if (!is_shared_address(address)) return host_.write(address, from);
  std::memcpy(shared_at(address), from.data(), from.size());
}

std::span<std::byte> HostMemory::view(const Range& allocation) {
  if (is_shared_address(allocation.lower())) return {shared_at(allocation.lower()), bytes_in(allocation)};
  if (!copies_.contains(allocation.lower())) {
    std::vector<std::byte> bytes(bytes_in(allocation));
    host_.read(allocation.lower(), bytes);
    copies_[allocation.lower()] = {bytes, bytes};
  }
  return copies_[allocation.lower()].current;
}

Digest HostMemory::digest(const Range& allocation) {
  if (!digests_.contains(allocation.lower())) digests_.emplace(allocation.lower(), digest_of(view(allocation)));
  return digests_[allocation.lower()];
}

/// Another thread of the program may have written other parts meanwhile, so only what kernels changed goes back.
void HostMemory::hand_back() {
  constexpr std::ptrdiff_t kLongestUnchanged = 16;
  digests_.clear();
  for (const auto& [address, copy] : std::exchange(copies_, {})) {
    const std::ptrdiff_t size = std::ssize(copy.current);
    for (std::ptrdiff_t first = 0; first < size; ++first) {
      if (copy.current[first] == copy.original[first]) continue;
      std::ptrdiff_t last = first;
      for (std::ptrdiff_t at = first; at < size && at - last <= kLongestUnchanged; ++at) {
        if (copy.current[at] != copy.original[at]) last = at;
      }
      host_.write(address + first, std::span(copy.current).subspan(first, last + 1 - first));
      first = last;
    }
  }
}

}  // namespace smsp::device
