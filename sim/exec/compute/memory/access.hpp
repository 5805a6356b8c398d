// From the addresses in a warp's registers to the host's memory that stands for them, with every check of a GPU.
#pragma once

#include "exec/compute/warp.hpp"

namespace smsp::exec::computing {

enum class Space : std::uint8_t {
  generic,
  global,
  shared,   ///< the block's own, whichever rank the address names
  cluster,  ///< that of the block which the address names
  local,
};

/// An instruction's address operand.
struct Access {
  Space space = Space::generic;
  Address address;
  int bytes = 4;  ///< for each lane
  Use use = Use::read;
};

/// Takes the decoder's next address. Its space is the one that the opcode implies.
Access decode_access(Decoder& d, int bytes, Use use);
Access decode_access(Decoder& d, Space space, int bytes, Use use);

/// Lanes whose addresses lie in one piece of memory.
struct Span {
  enum class Pattern : std::uint8_t {
    scattered,
    same,         ///< all at `base`
    consecutive,  ///< all 32, in their order
  };

  alignas(64) LaneWords offsets;  ///< from `base`; zero for the other lanes
  std::byte* base;
  LaneMask lanes;
  Pattern pattern;
  Space space;  ///< never generic; `cluster` only for another block

  [[nodiscard]] std::byte* at(int lane) const { return base + offsets[lane]; }
};

/// Fills `span` for the first of `lanes`, and usually for all. Call it before the bytes are written. Throws
/// KernelFault.
void find_span(Warp& warp, const Access& access, LaneMask lanes, Span& span);

template <typename Visit>
void for_each_span(Warp& warp, const Access& access, LaneMask lanes, Visit visit) {
  Span span;
  for (; lanes != 0; lanes &= ~span.lanes) {
    find_span(warp, access, lanes, span);
    visit(span);
  }
}

/// The same for the bytes at one address, which `lane` uses and which is a multiple of `alignment`.
std::byte* find_bytes(Warp& warp, int lane, Space space, std::uint64_t address, std::uint64_t bytes, Use use,
                      int alignment = 1);

}  // namespace smsp::exec::computing
