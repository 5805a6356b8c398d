#include "exec/launch/tensor_box.hpp"

#include <algorithm>

#include "exec/launch/access.hpp"

namespace smsp::exec {
namespace {

using Position = TensorMap::PerDimension<std::int64_t>;

/// The elements along the first axis, from `at` on.
BoxRow row_at(const TensorMap& map, const Position& at) {
  std::uint64_t address = map.address;
  for (int axis = 1; axis < map.rank; ++axis) {
    if (static_cast<std::uint64_t>(at[axis]) >= map.dimensions[axis]) return {};
    address += at[axis] * map.strides[axis];
  }
  const std::int64_t begin = std::max<std::int64_t>(at[0], 0);
  const std::int64_t end = std::min(at[0] + map.box[0], static_cast<std::int64_t>(map.dimensions[0]));
  if (begin >= end) return {};
  return {address + map.bytes_of(begin), static_cast<std::uint32_t>(map.bytes_of(begin - at[0])),
          static_cast<std::uint32_t>(map.bytes_of(end - begin))};
}

void visit_tile(const TensorMap& map, const Position& first, const RowVisitor& visit) {
  Position at = first;
  for (int axis = 0; axis < map.rank;) {
    visit(row_at(map, at));
    for (axis = 1; axis < map.rank && (at[axis] += map.element_strides[axis]) >= first[axis] + map.extent(axis);
         ++axis) {
      at[axis] = first[axis];
    }
  }
}

/// The pixels run through the box that the corners bound, one image after another.
void visit_pixels(const TensorMap& map, Position at, std::uint32_t offsets, const RowVisitor& visit) {
  const TensorMap::Im2col& im2col = *map.im2col;
  const int images = map.rank - 1;
  const int bits = map.im2col_bits();
  for (std::uint32_t pixel = 0; pixel < im2col.pixels; ++pixel) {
    Position shifted = at;
    for (int axis = 1; axis < images; ++axis) shifted[axis] += offsets >> bits * (axis - 1) & ((1U << bits) - 1);
    visit(row_at(map, shifted));
    int axis = 1;
    for (; axis < images; ++axis) {
      at[axis] += map.element_strides[axis];
      if (at[axis] < static_cast<std::int64_t>(map.dimensions[axis]) + im2col.upper_corner[axis - 1]) break;
      at[axis] = im2col.lower_corner[axis - 1];
    }
    if (axis == images) ++at[images];
  }
}

}  // namespace

void append_lines(std::uint64_t address, std::uint64_t bytes, std::vector<LineAccess>& lines) {
  while (bytes > 0) {
    const std::uint64_t offset = address % kLineBytes;
    const std::uint64_t part = std::min(bytes, kLineBytes - offset);
    lines.push_back({address / kLineBytes, (2U << (offset + part - 1) / kSectorBytes) - (1U << offset / kSectorBytes)});
    address += part;
    bytes -= part;
  }
}

void for_each_row(const TensorMap& map, const Coordinates& first, std::uint32_t offsets, const RowVisitor& visit) {
  Position at{};
  std::ranges::copy(first, at.begin());
  map.im2col ? visit_pixels(map, at, offsets, visit) : visit_tile(map, at, visit);
}

void append_lines_of_box(const TensorMap& map, const Coordinates& first, std::uint32_t offsets,
                         std::vector<LineAccess>& lines) {
  for_each_row(map, first, offsets, [&](const BoxRow& row) { append_lines(row.address, row.bytes, lines); });
}

}  // namespace smsp::exec
