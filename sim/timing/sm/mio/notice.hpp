// How the MIO tells the sub-partitions what has happened.
#pragma once

#include <cstdint>

#include "timing/sm/base/result_parts.hpp"
#include "timing/sm/base/stall.hpp"

namespace smsp {

struct Notice {
  enum class Kind : std::uint8_t {
    counter,  ///< scoreboard counter `value` of the warp falls by one; a waiter may issue in this very cycle
    result,   ///< a load's `parts` have come; its counter `value`, if any, falls when they are written
    retry,    ///< warps of its sub-partition that were refused may ask again
    unheld,   ///< the hold that Mio::issue put on the warp is over
    drained,  ///< the warp, which has exited, has nothing left in flight
    wgmmas,   ///< the tensor core of the warp's sub-partition runs wgmmas for the next `value` cycles
  };

  Kind kind = Kind::counter;
  std::uint16_t warp = 0;
  std::int32_t value = 0;
  std::int32_t queued = 0;  ///< of `wgmmas`: the cycles until those in the queue have run too
  ResultParts parts;
};

/// What an instruction does to the ones after it, until Notice::Kind::unheld.
struct Hold {
  Stall reason = Stall::barrier;
  bool deferred = false;  ///< fixed-latency instructions that use a math pipe still issue
};

}  // namespace smsp
