// Which instruction can follow which.
#pragma once

#include <vector>

#include "sass/isa/workload.hpp"

namespace smsp {

/// For each instruction, those that can run next; the one that it falls through to comes first.
using Successors = std::vector<std::vector<int>>;

/// As the branches say. A call leads both to its callee and onward, and a return nowhere.
Successors successors_of(const Program& program);

/// As a script runs: from top to bottom, and back at the end of each repeat and of the whole.
Successors successors_of(const Program& program, const Script& script);

/// Reverses the edges: for each instruction, it lists those that can run just before it.
Successors predecessors_of(const Successors& successors);

/// How many instructions come before the branch to itself and the NOPs that pad a compiled function.
int unpadded_size(const Program& program);

}  // namespace smsp
