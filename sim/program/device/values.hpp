// Which launches are computed.
#pragma once

#include <cstdint>

namespace smsp::device {

enum class Values : std::uint8_t {
  on_demand,  ///< those whose results the host, or the timing of a later launch, needs
  all,
  none,
};

/// What has become of a program's launches. The rest of them were never computed.
struct LaunchCounts {
  std::uint64_t launched = 0;
  std::uint64_t computed = 0;
  std::uint64_t repeated = 0;      ///< their results were there already
  std::uint64_t instructions = 0;  ///< of warps
  std::uint64_t read_timer = 0;    ///< the computed launches that read a timer
};

}  // namespace smsp::device
