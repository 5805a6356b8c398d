// The chain of dependences that limits a loop.
#pragma once

#include <span>
#include <vector>

#include "sass/analysis/bounds.hpp"

namespace smsp {

struct CriticalCycle {
  std::vector<CycleLink> links;  ///< with indices in the loop's body, from the first in program order
  int iterations = 0;
  std::int64_t cycles = 0;
};

/// `body` is straight-line code that repeats. Every instruction must have a known opcode and a control code.
CriticalCycle critical_cycle_of(std::span<const Instruction> body, const Arch& arch);

/// Returns the fewest cycles that the control code allows between this instruction's issue and the warp's next one.
int least_gap_after(const Control& control, const Arch& arch);

}  // namespace smsp
