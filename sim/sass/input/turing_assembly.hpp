// TuringAs's source, which gives names to registers, parameters and constants in blocks such as <regs>.
#pragma once

#include <vector>

#include "sass/input/lines.hpp"
#include "sass/isa/program.hpp"

namespace smsp {

/// Empties those blocks, and writes into the other lines what each name stands for. Gives `program` its parameters.
/// Returns false for any other text, and leaves that as it is.
bool resolve_turing_names(std::vector<Line>& lines, Program& program);

}  // namespace smsp
