// What a texture object or a surface object stands for. Its texels lie in an ordinary allocation, row after row, slice
// after slice and level after level.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace smsp::exec {

/// In the order of cudaChannelFormatKind.
enum class ChannelKind : std::uint8_t { signed_integer, unsigned_integer, floating };

/// In the order of cudaTextureAddressMode.
enum class AddressMode : std::uint8_t { wrap, clamp, mirror, border };

struct Image {
  enum class Shape : std::uint8_t { linear, plane, volume, layers, cubes };

  std::uint64_t address = 0;
  std::uint64_t pitch = 0;  ///< the bytes from row to row, where they are more than a row holds
  /// Width, height, and the number of slices, layers or faces. A 1D array is a plane of one row.
  std::array<std::uint32_t, 3> extent{1, 1, 1};
  std::uint32_t levels = 1;
  Shape shape = Shape::plane;
  ChannelKind kind = ChannelKind::floating;
  std::uint8_t channel_bytes = 4;
  std::uint8_t channels = 1;

  [[nodiscard]] std::uint32_t texel_bytes() const { return std::uint32_t{channel_bytes} * channels; }
  [[nodiscard]] std::uint64_t row_bytes() const { return std::uint64_t{extent[0]} * texel_bytes(); }
  [[nodiscard]] std::uint64_t offset_of(std::uint64_t x, std::uint64_t y, std::uint64_t z) const {
    return (z * extent[1] + y) * (pitch != 0 ? pitch : row_bytes()) + x * texel_bytes();
  }

  /// One level as an image of its own.
  [[nodiscard]] Image level(std::uint32_t index) const {
    Image image = *this;
    for (image.levels = 1; index > 0; --index) {
      image.address += image.offset_of(0, 0, image.extent[2]);
      for (int axis = 0; axis < (shape == Shape::volume ? 3 : 2); ++axis) {
        image.extent[axis] = std::max(image.extent[axis] / 2, 1U);
      }
    }
    return image;
  }

  /// From the first texel to the end of the last.
  [[nodiscard]] std::uint64_t bytes() const {
    const Image last = level(levels - 1);
    return last.address - address + last.offset_of(last.extent[0], last.extent[1] - 1, last.extent[2] - 1);
  }
};

/// The fields from `address_modes` on are those of cudaTextureDesc, which a surface does without.
struct Texture {
  Image image;
  bool is_surface = false;
  std::array<AddressMode, 3> address_modes{AddressMode::clamp, AddressMode::clamp, AddressMode::clamp};
  bool filters = false;
  bool filters_levels = false;
  bool normalised_coordinates = false;
  bool normalised_values = false;  ///< integers are read as floats of at most 1
  bool srgb = false;
  std::array<std::uint32_t, 4> border_bits{};  ///< of floats, which may be NaNs
  float level_bias = 0;
  float least_level = 0;
  float most_level = 0;
};

}  // namespace smsp::exec
