// Shares the room for large contents among a program's kernels. Which of them decide a time is known only when the
// capture is saved, so an optimizer that might branch on every weight would leave none for a later kernel's indices.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "program/record/protocol.hpp"

namespace smsp::record {

class ContentShares {
 public:
  /// Whether `bytes` at `address` may be copied for `kernel`, when the contents so far take `used` bytes. Once room is
  /// short, a kernel may have a sixteenth of what is left. A buffer that it has had before is usually the same, and
  /// free.
  bool grants(const std::string& kernel, std::uint64_t address, std::uint64_t bytes, std::uint64_t used) {
    Share& share = shares_[kernel];
    if (bytes <= kLargeContentBytes || share.buffers.contains({address, bytes})) return true;
    const std::uint64_t left = used < kMostLargeContentBytes ? kMostLargeContentBytes - used : 0;
    if (used > kFreeBytes && share.bytes + bytes > left / 16) return false;
    share.buffers.emplace(address, bytes);
    share.bytes += bytes;
    return true;
  }

 private:
  static constexpr std::uint64_t kFreeBytes = 256 << 20;

  struct Share {
    std::set<std::pair<std::uint64_t, std::uint64_t>> buffers;  ///< the address and the size of each
    std::uint64_t bytes = 0;
  };

  std::map<std::string, Share> shares_;
};

}  // namespace smsp::record
