// Finds the textures or surfaces that the lanes of a warp name.
#pragma once

#include <fmt/core.h>

#include "exec/compute/warp.hpp"

namespace smsp::exec::computing {

/// Calls `visit` with each object that the lanes name, and the lanes that name it.
template <typename Visit>
void for_each_object(Warp& warp, const Source& handle, LaneMask lanes, Visit visit) {
  while (lanes != 0) {
    const Word number = warp.registers.read(handle, first_lane(lanes));
    const auto& objects = warp.launch().device.textures;
    const auto found = objects.find(number);
    if (found == objects.end()) {
      warp.fail(Fault::illegal_address, first_lane(lanes),
                fmt::format("uses the texture or surface object {}, which does not exist", number));
    }
    LaneMask alike = 0;
    for_each_lane(lanes, [&](int lane) { alike |= warp.registers.read(handle, lane) == number ? kLaneBit[lane] : 0; });
    visit(found->second, alike);
    lanes &= ~alike;
  }
}

}  // namespace smsp::exec::computing
