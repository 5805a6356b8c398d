// The floating-point and matrix operations of one instruction.
#pragma once

#include <optional>
#include <string_view>

#include "arch/arch.hpp"
#include "sass/isa/instruction.hpp"

namespace smsp {

struct Operations {
  std::string_view kind;      ///< tensor, fp16, fp32 or fp64
  double count = 0;           ///< for a whole warp; a multiply-add is two
  double peak_per_cycle = 0;  ///< of one sub-partition, with nothing but multiply-adds of this shape
};

/// Nothing for an instruction that does no such arithmetic.
std::optional<Operations> operations_of(const Instruction& instruction, const Arch& arch);

/// The cycles for which a wgmma holds the tensor pipe of each of its sub-partitions.
int wgmma_cycles(const Instruction& instruction, const Arch& arch);

}  // namespace smsp
