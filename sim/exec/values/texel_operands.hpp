// How an instruction names its texture or surface, and the place in it. Timing and values both read them here.
#pragma once

#include "exec/values/decoder.hpp"

namespace smsp::exec {

/// Of TEX, TLD and TLD4.
struct TextureOperands {
  std::array<Slot, 4> results{kSink, kSink, kSink, kSink};  ///< by channel
  int dimensions = 1;
  bool of_cubes = false;
  Source handle;
  Source layer;
  std::array<Source, 3> coordinates{};
  Source level;
  Source offsets;  ///< four bits for each axis
};

/// Of SULD, SUST and SURED.
struct SurfaceOperands {
  Register data;
  int bytes = 4;
  int x_unit = 1;  ///< in bytes
  Source handle;
  std::array<Source, 3> coordinates{};  ///< the last is the slice or the layer
};

TextureOperands take_texture_operands(Decoder& d);
SurfaceOperands take_surface_operands(Decoder& d);

/// From sm_90 on a handle is in a uniform register. Before, it is a word of a constant bank, or else nothing comes back
/// and it is among the lane's own operands.
std::optional<Source> take_handle(Decoder& d);

/// Takes the mask of channels. Those that it asks for fill the `earlier` pair of registers, and then the `later`.
std::array<Slot, 4> take_channels(Decoder& d, std::array<Slot, 2> later, std::array<Slot, 2> earlier);

}  // namespace smsp::exec
