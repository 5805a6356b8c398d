// Timing goes on past the end of a buffer, since a size on the command line is often only a rough one.
#pragma once

#include "sass/isa/program.hpp"
#include "timing/chip/grid.hpp"

namespace smsp {

/// The first instruction that was seen to touch a line beyond a buffer of known size, or null.
const Instruction* access_beyond_buffer(const grid::Grid& grid);

}  // namespace smsp
