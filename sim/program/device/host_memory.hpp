// Memory that the program reads and writes with no call: its own, and the managed and pinned memory that it shares with
// this process.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "program/device/digest.hpp"
#include "program/device/host.hpp"
#include "program/device/ranges.hpp"

namespace smsp::device {

class HostMemory {
 public:
  explicit HostMemory(Host& host) : host_(host) {}
  ~HostMemory();
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;

  /// The path by which the program opens the shared memory. Throws InputError if that cannot be made.
  std::string shared_file();
  /// Gives its pages back, so that it reads as zeros.
  void discard(const Range& shared);

  void read(std::uint64_t address, std::span<std::byte> to);
  void write(std::uint64_t address, std::span<const std::byte> from);

  /// An allocation for kernels to work on. Of registered memory that is a copy, until `hand_back`.
  std::span<std::byte> view(const Range& allocation);
  Digest digest(const Range& allocation);
  void has_changed(const Range& allocation) { digests_.erase(allocation.lower()); }
  /// Call it before the program goes on.
  void hand_back();

 private:
  struct Copy {
    std::vector<std::byte> original;
    std::vector<std::byte> current;
  };

  std::byte* shared_at(std::uint64_t address);

  Host& host_;
  int file_ = -1;
  std::byte* mapping_ = nullptr;
  std::map<std::uint64_t, Copy> copies_;
  std::map<std::uint64_t, Digest> digests_;
};

}  // namespace smsp::device
