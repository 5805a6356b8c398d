// The lines of global memory that a bulk copy touches.
#pragma once

#include <vector>

#include "exec/path.hpp"
#include "sass/isa/tensor_map.hpp"

namespace smsp::exec {

using Coordinates = TensorMap::PerDimension<std::int32_t>;

void append_lines(std::uint64_t address, std::uint64_t bytes, std::vector<LineAccess>& lines);

/// The box whose first element is at `first`, without the elements out of bounds. An im2col copy adds `offsets` to its
/// pixels, packed as its instruction has them.
void append_lines_of_box(const TensorMap& map, const Coordinates& first, std::uint32_t offsets,
                         std::vector<LineAccess>& lines);

}  // namespace smsp::exec
