// Shares the room for large contents among a program's kernels. Which of them decide a time is known only when the
// capture is saved, so an optimizer that might branch on every weight would leave none for a later kernel's indices.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "program/record/protocol.hpp"

namespace smsp::record {

class ContentShares {
 public:
  struct Wish {
    std::string kernel;
    std::uint64_t address = 0;
    std::uint64_t bytes = 0;
    bool for_indices = false;  ///< its launch follows indices or trip counts, where a guess can be far off
  };

  /// Whether the bytes may be copied, when the contents so far take `used` bytes. Launches that only branch on their
  /// data have half of the room between them, and one kernel an eighth of what is left of that. A kernel that
  /// follows indices may have half of all that is left. A buffer that it has had before is usually the same, and free.
  bool grants(const Wish& wish, std::uint64_t used) {
    Share& share = shares_[{wish.kernel, wish.for_indices}];
    if (wish.bytes <= kLargeContentBytes || share.buffers.contains({wish.address, wish.bytes})) return true;
    const std::uint64_t left = kMostLargeContentBytes - std::min(used, kMostLargeContentBytes);
    const std::uint64_t allowed = wish.for_indices ? left / 2 : std::min(left, left_for_branches_) / 8;
    if (share.bytes + wish.bytes > allowed && used + wish.bytes > kFreeBytes) return false;
    share.buffers.emplace(wish.address, wish.bytes);
    share.bytes += wish.bytes;
    if (!wish.for_indices) left_for_branches_ -= std::min(wish.bytes, left_for_branches_);
    return true;
  }

 private:
  static constexpr std::uint64_t kFreeBytes = 256 << 20;

  struct Share {
    std::set<std::pair<std::uint64_t, std::uint64_t>> buffers;  ///< the address and the size of each
    std::uint64_t bytes = 0;
  };

  std::map<std::pair<std::string, bool>, Share> shares_;
  std::uint64_t left_for_branches_ = kMostLargeContentBytes / 2;
};

}  // namespace smsp::record
