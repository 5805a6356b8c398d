// The memory side's part of lowering.
#pragma once

#include "sass/isa/instruction.hpp"
#include "timing/sm/base/memory_op.hpp"

namespace smsp {

MemoryOp lower_memory(const Instruction& instruction, Role role);
/// Adds how a load's result reaches the banks.
void plan_write_back(const Instruction& instruction, const Arch& arch, MemoryOp& op);

}  // namespace smsp
