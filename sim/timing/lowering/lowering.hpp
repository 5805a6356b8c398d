// Turns a program, for one architecture, into the records that the model times.
#pragma once

#include <vector>

#include "arch/arch.hpp"
#include "sass/isa/program.hpp"
#include "timing/sm/base/op.hpp"

namespace smsp {

/// Every instruction must have a known opcode and a control code.
std::vector<Op> lower(const Program& program, const Arch& arch);

}  // namespace smsp
