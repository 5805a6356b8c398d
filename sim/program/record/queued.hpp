// An operation of a program that runs with no GPU, as its timing sees it. The stand-in includes this too.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace smsp::record {

/// A copy from pageable memory of up to this size is set aside, so that its call need not wait.
inline constexpr std::uint64_t kMostStagedBytes = 64 << 10;

/// Times are microseconds on the program's clock.
struct Queued {
  static constexpr std::uint64_t kNone = ~std::uint64_t{0};

  std::uint64_t id = 0;
  std::uint64_t work = kNone;   ///< the number of what it does, from 0. An event does nothing
  std::uint64_t entry = kNone;  ///< its id in the capture
  std::vector<std::uint64_t> after;
  double earliest = 0;
  double gap = 0;  ///< from the end of the last operation that it waits for
  bool is_programmatic = false;
  bool follows_slow_host = false;   ///< if the GPU is idle before it, that is no wait which the program has asked for
  std::vector<std::string> ranges;  ///< of NVTX, that were open around its call
};

}  // namespace smsp::record
