// Which of a program's loops would take the most time, and the way that one iteration takes through it.
#pragma once

#include <optional>
#include <vector>

#include "sass/analysis/loop_nest.hpp"

namespace smsp {

/// Whether the input has Nsight Compute's execution counts.
bool is_profiled(const Program& program);

/// The head of the loop with the most tensor work, or where no loop has any, the most work. A loop that only waits
/// does not count.
std::optional<int> main_loop(const Program& program, const LoopNest& nest);

/// The instructions of one iteration, from the loop's head on. None comes twice.
std::vector<int> one_iteration(const Program& program, const Successors& successors, const LoopNest& nest, int head);

}  // namespace smsp
