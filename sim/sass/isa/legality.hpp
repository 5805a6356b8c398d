// Instructions that can be written down, but that no GPU runs.
#pragma once

#include <optional>
#include <string>

#include "sass/isa/instruction.hpp"

namespace smsp {

/// Why the hardware would refuse the instruction, if it would.
std::optional<std::string> why_illegal(const Instruction& instruction);

/// R4, UR4, P0, UP0 or B0.
std::string name_of(Register reg);

}  // namespace smsp
