// The stacks of a warp's threads. They grow downwards from one address, and take only as much room as they have
// reached.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>
#include <vector>

#include "exec/values/constant_bank.hpp"

namespace smsp::exec::computing {

class LocalMemory {
 public:
  /// Makes room for the addresses from `lowest` up to the top. It is no lower than kMostStackBytes below that.
  void reach(Word lowest) {
    if (kStackTop - lowest <= depth_) return;
    const Word depth = std::bit_ceil(kStackTop - lowest) + kSkew;
    std::vector<std::byte> grown(std::size_t{depth} * kWarpLanes);
    for (Word lane = 0; lane < kWarpLanes; ++lane) {
      std::copy_n(bytes_.data() + lane * depth_, depth_, grown.data() + (lane + 1) * depth - depth_);
    }
    bytes_ = std::move(grown);
    depth_ = depth;
  }
  /// Where an address that has room lies, from the start of `bytes()`.
  [[nodiscard]] Word offset_of(Word address, Word lane) const { return (lane + 1) * depth_ - (kStackTop - address); }
  [[nodiscard]] std::span<std::byte> bytes() { return bytes_; }

  void clear() { std::ranges::fill(bytes_, std::byte{}); }

 private:
  /// Keeps the threads' stacks out of each other's sets in the host's cache.
  static constexpr Word kSkew = 64;

  Word depth_ = 0;
  std::vector<std::byte> bytes_;
};

}  // namespace smsp::exec::computing
