// Code that waits for another warp or for a copy. A loop that is repeated on its own has nobody to wait for, so each of
// its waits succeeds at the first try.
#pragma once

#include <span>
#include <vector>

#include "sass/analysis/loop_nest.hpp"

namespace smsp {

/// For each instruction, whether it is the head of a loop that only tries a wait again.
std::vector<bool> find_wait_loops(const Program& program, const LoopNest& nest);

/// Those instructions of a straight way through the program that do not run when its waits succeed.
std::vector<int> retries_on(const Program& program, const LoopNest& nest, std::span<const int> path);

/// Whether it tests the phase of an mbarrier.
bool tests_phase(const Instruction& instruction);

}  // namespace smsp
