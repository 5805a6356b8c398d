#include "exec/launch/special_registers.hpp"

#include <algorithm>

namespace smsp::exec {
namespace {

template <typename OfLane>
void set_lanes(Registers& registers, Slot slot, OfLane of_lane) {
  LaneWords words;
  for (Word lane = 0; lane < kWarpLanes; ++lane) words[lane] = static_cast<Word>(of_lane(lane));
  registers.write(slot, words, kAllLanes, kAllLanes);
}

}  // namespace

LaneMask lanes_of_warp(const Dim3& block, int warp) {
  return kAllLanes >> (kWarpLanes - std::min<std::uint64_t>(block.size() - warp * kWarpLanes, kWarpLanes));
}

void set_thread_registers(const LaunchShape& shape, int warp, Registers& registers) {
  const Dim3& size = shape.block;
  const Word first = warp * kWarpLanes;
  if (size.x == size.size()) {
    set_lanes(registers, kThreadX, [&](Word lane) { return first + lane; });
  } else {
    set_lanes(registers, kThreadX, [&](Word lane) { return (first + lane) % size.x; });
    set_lanes(registers, kThreadY, [&](Word lane) { return (first + lane) / size.x % size.y; });
    set_lanes(registers, kThreadZ, [&](Word lane) { return (first + lane) / size.x / size.y; });
  }
  set_lanes(registers, kLane, [](Word lane) { return lane; });
  set_lanes(registers, kLaneEqual, [](Word lane) { return kLaneBit[lane]; });
  set_lanes(registers, kLanesBelow, [](Word lane) { return kLaneBit[lane] - 1; });
  set_lanes(registers, kLanesUpTo, [](Word lane) { return 2 * kLaneBit[lane] - 1; });
  registers.write(kWarp, warp, kAllLanes, kAllLanes);
}

void number_threads_in_grid(const LaunchShape& shape, const WarpInGrid& where, Registers& registers) {
  const std::uint64_t first = where.block * shape.block.size() + where.warp * kWarpLanes;
  set_lanes(registers, kThreadInGrid, [&](Word lane) { return first + lane; });
}

}  // namespace smsp::exec
