// The lines of global memory that a bulk copy touches.
#pragma once

#include <functional>
#include <vector>

#include "exec/path.hpp"
#include "sass/isa/tensor_map.hpp"

namespace smsp::exec {

using Coordinates = TensorMap::PerDimension<std::int32_t>;

/// The part of one row of a box that lies inside its tensor.
struct BoxRow {
  std::uint64_t address = 0;
  std::uint32_t skipped = 0;  ///< bytes of the row that lie before the tensor
  std::uint32_t bytes = 0;
};
using RowVisitor = std::function<void(const BoxRow&)>;

/// Visits the rows in their order in shared memory, those outside the tensor too. `offsets` are an im2col copy's.
void for_each_row(const TensorMap& map, const Coordinates& first, std::uint32_t offsets, const RowVisitor& visit);

void append_lines(std::uint64_t address, std::uint64_t bytes, std::vector<LineAccess>& lines);

/// The box whose first element is at `first`, without the elements out of bounds. An im2col copy adds `offsets` to its
/// pixels, packed as its instruction has them.
void append_lines_of_box(const TensorMap& map, const Coordinates& first, std::uint32_t offsets,
                         std::vector<LineAccess>& lines);

}  // namespace smsp::exec
