// Paths that follow a Script: fixed repeat counts, and no values.
#pragma once

#include "timing/lowering/prepare.hpp"

namespace smsp {

/// Fills in all of the result but the job's ops.
PreparedKernel prepare_script(const Program& program, const Script& script, const Arch& arch);

}  // namespace smsp
