// Findings for one who writes Triton, and so has no threads, no shared memory and no launch bounds to change.
#pragma once

#include <string>
#include <vector>

#include "sass/isa/program.hpp"
#include "smsp/result.hpp"

namespace smsp {

/// Triton marks its code with lines of Python, and fixes the size of a block.
bool is_from_triton(const Program& program);

/// No cure here names num_warps, num_stages or a block size, since only compiling shows what those would gain.
void put_in_tritons_words(std::vector<Finding>& findings);

/// Adds what only Triton's compiler knows: findings from other builds of the kernel, and its parameters' names.
void add_from_compiler(Result& result, const std::vector<Finding>& findings,
                       const std::vector<std::string>& parameters);

}  // namespace smsp
