// The end of every fuzz target that reaches the model.
#pragma once

#include <cstdlib>
#include <numeric>

#include "sass/analysis/derive_control.hpp"
#include "sass/input/read.hpp"
#include "timing/lowering/prepare.hpp"
#include "timing/sm/run.hpp"

namespace smsp {

/// Throws InputError for a kernel that cannot run, or that runs for long. Aborts if the stall reasons do not add up.
inline void run_briefly(Kernel kernel, const Arch& arch) {
  check_opcodes(kernel.program, arch);
  derive_control(kernel, arch);
  const RunOptions options{.instruction_limit = 5000};
  const PreparedKernel prepared = prepare(kernel, arch, options);
  const Counts counts = run(arch, {&prepared.job, 1}, options);
  if (std::accumulate(counts.stalls.begin(), counts.stalls.end(), std::uint64_t{0}) != counts.warp_cycles) std::abort();
  prepared.guesses();
}

}  // namespace smsp
