// The 128 bytes that describe a tensor to TMA, as the driver lays them out.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace smsp {

struct TensorMap {
  static constexpr int kMostDimensions = 5;
  static constexpr int kBytes = 128;
  /// The hardware reads only the first half, and libraries pack their maps that closely.
  static constexpr int kUsedWords = 16;
  using Words = std::array<std::uint32_t, kBytes / 4>;
  template <typename Number>
  using PerDimension = std::array<Number, kMostDimensions>;

  /// Where the pixels of an im2col copy lie. Corners count from the first spatial dimension.
  struct Im2col {
    std::array<int, 3> lower_corner{};
    std::array<int, 3> upper_corner{};
    std::uint32_t pixels = 1;

    bool operator==(const Im2col&) const = default;
  };

  std::uint64_t address = 0;
  int rank = 1;
  int type = 0;          ///< a CUtensorMapDataType
  int swizzle = 0;       ///< a CUtensorMapSwizzle
  int l2_promotion = 0;  ///< a CUtensorMapL2promotion
  int interleave = 0;    ///< a CUtensorMapInterleave
  bool fills_with_nan = false;
  PerDimension<std::uint64_t> dimensions{1, 1, 1, 1, 1};
  PerDimension<std::uint64_t> strides{};  ///< in bytes; the first is not stored, since elements lie side by side
  PerDimension<std::uint32_t> box{1, 1, 1, 1, 1};  ///< with im2col only the first counts: the channels of a pixel
  PerDimension<std::uint32_t> element_strides{1, 1, 1, 1, 1};
  std::optional<Im2col> im2col;

  /// A type of 4 or 6 bits counts as one byte.
  [[nodiscard]] int element_bytes() const;
  /// What that many steps along the first axis take in global memory.
  [[nodiscard]] std::uint64_t bytes_of(std::uint64_t elements) const;
  /// The box's size along an axis. An interleaved copy takes one group of channels, whatever its box says.
  [[nodiscard]] std::uint32_t extent(int axis) const;
  /// Whether shared memory gives 16 bytes to each 16 elements of 4 or 6 bits.
  [[nodiscard]] bool is_padded() const;
  /// What one copy brings to shared memory, the elements out of bounds included.
  [[nodiscard]] std::uint64_t box_bytes() const;
  /// The bits of each corner, and of each offset that an im2col copy adds.
  [[nodiscard]] int im2col_bits() const;

  /// The fields that decide addresses and sizes. The driver also fills a few words that the hardware derives from them.
  [[nodiscard]] Words encode() const;
  /// Nothing if the words cannot be a tensor map.
  static std::optional<TensorMap> decode(const Words& words);

  bool operator==(const TensorMap&) const = default;
};

}  // namespace smsp
