#include "exec/launch/texels.hpp"

#include <algorithm>
#include <cmath>

#include "exec/launch/access.hpp"
#include "exec/values/lanewise.hpp"

namespace smsp::exec {
namespace {

/// The texture unit takes two quads of lanes in a cycle, or one if a texel has more than this (probe texture_rate).
constexpr int kWidestTexelAtFullRate = 8;
constexpr int kWavefrontsAtFullRate = 4;

/// Wide enough for any coordinate, with the texel that the instruction asks for.
TextureLayout guessed_layout(Word handle, const SideEffect& effect) {
  constexpr std::uint32_t kWidestImage = 1 << 14;
  constexpr std::uint32_t kLongestRow = 1 << 28;
  constexpr int kBitsOfImage = 32;
  constexpr Word kImages = 64;
  const bool is_row = effect.coordinates[1].slot == kZero;
  return {.address = start_of(kOtherRegion) + (std::uint64_t{handle % kImages + 1} << kBitsOfImage),
          .extent = {is_row ? kLongestRow : kWidestImage, is_row ? 1 : kWidestImage, kWidestImage},
          .texel_bytes = static_cast<std::uint32_t>(effect.shape.bytes)};
}

/// An array is stored in tiles of 8 rows of 64 bytes. In those a line has 4 rows, and a sector 2.
std::uint64_t offset_in_array(const TextureLayout& layout, std::uint64_t byte, std::uint64_t y, std::uint64_t z) {
  const std::uint64_t tiles_across = (layout.row_bytes() + 63) / 64;
  const std::uint64_t tiles_down = (layout.extent[1] + 7) / 8;
  const std::uint64_t tile = (z * tiles_down + y / 8) * tiles_across + byte / 64;
  return tile * 512 + byte % 64 / 32 * 256 + y % 8 / 2 * 64 + byte % 32 / 16 * 32 + y % 2 * 16 + byte % 16;
}

std::uint64_t offset_of(const TextureLayout& layout, std::uint64_t byte, std::uint64_t y, std::uint64_t z) {
  if (layout.pitch == 0 && layout.extent[1] > 1) return offset_in_array(layout, byte, y, z);
  return (z * layout.extent[1] + y) * std::max(layout.pitch, layout.row_bytes()) + byte;
}

/// In texels. Outside the image, normalised coordinates wrap around and others stop at its edge.
std::uint64_t index_along(int axis, Word coordinate, const TextureLayout& layout, const SideEffect& effect) {
  const double size = layout.extent[axis];
  double at = as_signed(coordinate);
  if (axis < effect.real_coordinates) {
    at = std::bit_cast<float>(coordinate);
    if (layout.normalised) at = (at - std::floor(at)) * size;
  } else if (axis == 0 && effect.x_unit > 0) {
    at *= static_cast<double>(effect.x_unit) / layout.texel_bytes;
  }
  return at > 0 ? static_cast<std::uint64_t>(std::min(at, size - 1)) : 0;
}

}  // namespace

void describe_texels(Execution& execution, const StepEnd& stop, const Registers& registers, Step& step) {
  const SideEffect& effect = stop.effect;
  const LaneMask lanes = step.details.lanes;
  const bool has_handle = (lanes & registers.known(effect.operand.slot)) != 0;
  const Word handle = has_handle ? registers.read(effect.operand, first_lane(lanes)) : 0;
  const TextureLayout* const known = execution.plan.buffers.texture(handle);
  if (known == nullptr) execution.assumptions.note(stop.instruction, Assumed::texture);
  const TextureLayout layout = known != nullptr ? *known : guessed_layout(handle, effect);

  LaneMask placed = lanes;
  for (int axis = 0; axis < 3; ++axis) placed &= registers.known(effect.coordinates[axis].slot);
  if (placed != lanes) execution.assumptions.note(stop.instruction, Assumed::random_data);
  const std::uint64_t bytes =
      known != nullptr ? layout.row_bytes() * layout.extent[1] * layout.extent[2] : kDefaultBufferBytes;

  LaneAddresses addresses{};
  for_each_lane(lanes, [&](int lane) {
    const auto coordinate = [&](int axis) { return registers.read(effect.coordinates[axis], lane); };
    const auto index = [&](int axis) { return index_along(axis, coordinate(axis), layout, effect); };
    addresses[lane] = layout.address + ((placed & kLaneBit[lane]) != 0
                                            ? offset_of(layout, index(0) * layout.texel_bytes, index(1), index(2))
                                            : scramble(scramble(coordinate(0)) + coordinate(1)) % bytes);
  });
  coalesce(addresses, lanes, step);
  step.details.wavefronts = step.details.ideal_wavefronts =
      kWavefrontsAtFullRate * (layout.texel_bytes > kWidestTexelAtFullRate ? 2 : 1);
}

}  // namespace smsp::exec
