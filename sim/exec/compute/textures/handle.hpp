// How an instruction names its texture or surface.
#pragma once

#include <fmt/core.h>

#include <optional>

#include "exec/compute/warp.hpp"

namespace smsp::exec::computing {

/// From sm_90 on a handle is in a uniform register. Before, it is a word of a constant bank, or else nothing comes back
/// and it is among the lane's own operands.
inline std::optional<Source> take_handle(Decoder& d) {
  if (d.at_end()) return std::nullopt;
  if (d.peek().kind == OperandKind::integer) {
    const auto bank = static_cast<int>(d.take().value);
    return d.constant(bank, 4 * (d.take().value & 0x3fff));
  }
  if (d.peek().kind != OperandKind::reg || d.peek().reg.file != RegisterFile::uniform) return std::nullopt;
  const Source handle = d.bits();
  if (d.peek().kind == OperandKind::integer && d.take().value != 0) d.refuse();
  return handle;
}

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
