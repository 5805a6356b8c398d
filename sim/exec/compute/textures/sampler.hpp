// Addresses, converts and filters the texels of a texture, with the roundings that an H200 was measured to make.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "exec/compute/texture.hpp"
#include "exec/values/registers.hpp"

namespace smsp::exec::computing {

/// Four channels as registers hold them. Those that the format lacks are zero.
using Texel = std::array<Word, 4>;

/// Where one lane samples.
struct TexturePoint {
  std::array<float, 3> at{};  ///< for a cubemap, a direction
  std::array<std::int32_t, 3> offset{};
  std::uint32_t layer = 0;
  float level = 0;
};

class Sampler {
 public:
  /// `data` holds the whole of the texture's image.
  Sampler(const Texture& texture, const std::byte* data) : texture_(texture), data_(data) {}

  [[nodiscard]] Texel sample(const TexturePoint& point) const;
  /// One channel of the four texels that a filter would weigh.
  [[nodiscard]] Texel gather(const TexturePoint& point, int channel) const;
  /// The texel with these indices, or zeros.
  [[nodiscard]] Texel fetch(std::array<std::int64_t, 3> index, std::uint32_t level) const;

 private:
  /// A coordinate in 256ths of a texel, for each axis.
  using Position = std::array<std::int64_t, 3>;
  /// Four channels as the numbers that memory holds. A double holds each exactly.
  using Numbers = std::array<double, 4>;

  [[nodiscard]] AddressMode address_mode(int axis) const;
  [[nodiscard]] Position locate(const Image& image, TexturePoint point, bool between_texels) const;
  [[nodiscard]] const std::byte* find(const Image& image, std::array<std::int64_t, 3> index) const;
  [[nodiscard]] Texel read(const std::byte* texel) const;
  [[nodiscard]] Numbers numbers_of(const std::byte* texel) const;
  void add_slice(Numbers& sum, const Image& image, const Position& position, std::int64_t slice, int weight) const;
  void add_level(Numbers& sum, const Image& image, const TexturePoint& point, int weight) const;
  [[nodiscard]] Word finish(double sum, int channel) const;

  const Texture& texture_;
  const std::byte* data_;
};

}  // namespace smsp::exec::computing
