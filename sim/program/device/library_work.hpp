// A call of a closed library. It waits and is computed as a launch is, but has no code, and says itself what it
// touches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "program/device/digest.hpp"
#include "program/device/footprint.hpp"

namespace smsp::device {

struct LibraryWork {
  /// Where a byte of the footprint lies in this process.
  using Find = std::function<std::byte*(std::uint64_t address)>;

  std::string name;
  Digest digest = 0;         ///< the same for calls that compute the same from the same memory
  std::uint64_t effort = 1;  ///< the warp instructions that would take about as long to compute
  Footprint footprint;       ///< within allocations
  std::function<void(const Find&)> compute;
};

}  // namespace smsp::device
