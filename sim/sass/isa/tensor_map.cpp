#include "sass/isa/tensor_map.hpp"

#include <algorithm>

namespace smsp {
namespace {

// By CUtensorMapDataType.
constexpr std::array<int, 16> kElementBits = {8, 16, 32, 32, 64, 64, 16, 32, 64, 16, 32, 32, 32, 4, 4, 6};
constexpr std::array<std::uint32_t, 16> kStoredTypes = {0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 8, 7, 8, 11, 12, 13};

constexpr int kTf32Type = 11;
constexpr int kFlushedTf32Type = 12;
constexpr int kFirstPaddedType = 14;
/// The swizzles after this one are variants of it, which another field tells apart.
constexpr int kSwizzle128 = 3;

constexpr std::uint64_t kStrideUnit = 16;
// The words in which each group of fields starts.
constexpr int kFormatWord = 2;
constexpr int kFirstStrideWord = 3;
constexpr int kHighStridesWord = 7;
constexpr int kFirstDimensionWord = 8;
constexpr int kElementStridesWord = 13;
constexpr int kBoxWord = 14;
constexpr int kPixelsWord = 15;

std::uint32_t field(std::uint32_t word, int first_bit, int bits) { return word >> first_bit & ((1U << bits) - 1); }

int signed_field(std::uint32_t word, int first_bit, int bits) {
  return static_cast<std::int32_t>(word << (32 - first_bit - bits)) >> (32 - bits);
}

}  // namespace

int TensorMap::element_bytes() const { return (kElementBits.at(type) + 7) / 8; }

std::uint64_t TensorMap::bytes_of(std::uint64_t elements) const {
  return interleave != 0 ? elements * (8U << interleave) : elements * kElementBits.at(type) / 8;
}

std::uint32_t TensorMap::extent(int axis) const { return interleave != 0 && axis == rank - 2 ? 1 : box[axis]; }

bool TensorMap::is_padded() const { return type >= kFirstPaddedType; }

std::uint64_t TensorMap::box_bytes() const {
  const std::uint64_t row = std::max<std::uint64_t>(bytes_of(box[0]), 1);
  if (im2col) return row * im2col->pixels;
  std::uint64_t bytes = row;
  for (int axis = 1; axis < rank; ++axis) bytes *= (extent(axis) + element_strides[axis] - 1) / element_strides[axis];
  return bytes;
}

int TensorMap::im2col_bits() const { return 16 / std::max(rank - 2, 1); }

TensorMap::Words TensorMap::encode() const {
  Words words{static_cast<std::uint32_t>(address), static_cast<std::uint32_t>(address >> 32)};
  words[kFormatWord] = (im2col ? 1 : 0) | (rank - 1) << 4 | kStoredTypes.at(type) << 7 | interleave << 11 |
                       std::min(swizzle, kSwizzle128) << 13 | (fills_with_nan ? 1 : 0) << 15 |
                       (type == kTf32Type || type == kFlushedTf32Type ? 1 : 0) << 16 | l2_promotion << 17 |
                       std::max(swizzle - kSwizzle128, 0) << 19;
  words[kElementStridesWord] = (box[0] - 1) << 24;
  for (int axis = 0; axis < rank; ++axis) {
    words[kFirstDimensionWord + axis] = static_cast<std::uint32_t>(dimensions[axis] - 1);
    words[kElementStridesWord] |= (element_strides[axis] - 1) << 3 * axis;
    if (axis == 0) continue;
    const std::uint64_t units = strides[axis] / kStrideUnit;
    words[kFirstStrideWord + axis - 1] = static_cast<std::uint32_t>(units);
    words[kHighStridesWord] |= field(units >> 32, 0, 4) << 4 * (axis - 1);
    if (!im2col) words[kBoxWord] |= (box[axis] - 1) << 8 * (axis - 1);
  }
  if (!im2col) return words;
  const int bits = im2col_bits();
  for (int axis = 0; axis < rank - 2; ++axis) {
    words[kBoxWord] |= field(im2col->lower_corner[axis], 0, bits) << bits * axis;
    words[kBoxWord] |= field(im2col->upper_corner[axis], 0, bits) << (16 + bits * axis);
  }
  words[kPixelsWord] = im2col->pixels - 1;
  return words;
}

std::optional<TensorMap> TensorMap::decode(const Words& words) {
  const std::uint32_t format = words[kFormatWord];
  const auto* stored_type = std::ranges::find(kStoredTypes, field(format, 7, 4));
  TensorMap map{.address = std::uint64_t{words[1]} << 32 | words[0],
                .rank = static_cast<int>(field(format, 4, 3)) + 1,
                .type = static_cast<int>(stored_type - kStoredTypes.begin()),
                .swizzle = static_cast<int>(field(format, 13, 2)),
                .l2_promotion = static_cast<int>(field(format, 17, 2)),
                .interleave = static_cast<int>(field(format, 11, 2)),
                .fills_with_nan = field(format, 15, 1) != 0};
  if (map.swizzle == kSwizzle128) map.swizzle += static_cast<int>(field(format, 19, 2));
  const bool is_im2col = field(format, 0, 1) != 0;
  if (map.rank > kMostDimensions || stored_type == kStoredTypes.end() || (is_im2col && map.rank < 3)) return {};
  if (field(format, 16, 1) != 0)
    map.type = field(format, 7, 4) == kStoredTypes[kTf32Type] ? kTf32Type : kFlushedTf32Type;
  map.box[0] = field(words[kElementStridesWord], 24, 8) + 1;
  for (int axis = 0; axis < map.rank; ++axis) {
    map.dimensions[axis] = std::uint64_t{words[kFirstDimensionWord + axis]} + 1;
    map.element_strides[axis] = field(words[kElementStridesWord], 3 * axis, 3) + 1;
    if (axis == 0) continue;
    const std::uint64_t high = field(words[kHighStridesWord], 4 * (axis - 1), 4);
    map.strides[axis] = (high << 32 | words[kFirstStrideWord + axis - 1]) * kStrideUnit;
    if (!is_im2col) map.box[axis] = field(words[kBoxWord], 8 * (axis - 1), 8) + 1;
  }
  if (!is_im2col) return map;
  Im2col& pixels = map.im2col.emplace(Im2col{.pixels = field(words[kPixelsWord], 0, 10) + 1});
  const int bits = map.im2col_bits();
  for (int axis = 0; axis < map.rank - 2; ++axis) {
    pixels.lower_corner[axis] = signed_field(words[kBoxWord], bits * axis, bits);
    pixels.upper_corner[axis] = signed_field(words[kBoxWord], 16 + bits * axis, bits);
  }
  return map;
}

}  // namespace smsp
