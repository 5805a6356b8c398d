#include "program/device/call.hpp"

#include <algorithm>
#include <utility>

namespace smsp::device {

std::uint64_t Call::effort() const {
  constexpr double kTripsOfLoops = 16;
  constexpr double kMostEffort = 1e15;
  if (instructions > 0 || !kernel->code) return instructions;
  const std::uint64_t warps_of_block = (launch.block.size() + kWarpLanes - 1) / kWarpLanes;
  const double straight = static_cast<double>(launch.grid->size()) *
                          static_cast<double>(warps_of_block * kernel->code->program.instructions.size());
  return static_cast<std::uint64_t>(
      std::min(straight * (kernel->code->graph.loops.empty() ? 1 : kTripsOfLoops), kMostEffort));
}

const Footprint* Call::footprint(const Arch& arch) {
  if (!std::exchange(has_looked_for_footprint_, true) && kernel->code)
    footprint_ = footprint_of(kernel->code, kernel->reach, launch, arch);
  return footprint_ ? &*footprint_ : nullptr;
}

}  // namespace smsp::device
