// Which registers an instruction reads and writes.
#pragma once

#include <vector>

#include "sass/isa/instruction.hpp"

namespace smsp {

/// The consecutive registers that one operand stands for.
struct RegisterUse {
  static constexpr int kNoSlot = -1;

  Register first;
  int count = 1;
  int slot = kNoSlot;  ///< general sources: 0, 1, 2 for the slots A, B, C, as the reuse flags count them
  bool reuse = false;
  bool guard = false;  ///< read as the @P guard
};

/// RZ, URZ, PT and UPT are left out.
struct Effects {
  std::vector<RegisterUse> reads;
  std::vector<RegisterUse> writes;
};

Effects effects_of(const Instruction& instruction);

/// How many leading operands are results.
int result_operands(const Instruction& instruction);

/// Bytes that each lane moves in a memory instruction.
int access_bytes(const Instruction& instruction);

/// An atomic that leaves its word as it is, such as atomicAdd(p, 0). Kernels poll that way.
bool is_atomic_read(const Instruction& instruction);

}  // namespace smsp
