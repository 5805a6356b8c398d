// Makes a kernel ready for the model.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "arch/arch.hpp"
#include "exec/occupancy.hpp"
#include "sass/isa/workload.hpp"
#include "smsp/guess.hpp"
#include "timing/sm/run.hpp"

namespace smsp {

struct PreparedKernel {
  Job job;
  std::optional<Occupancy> occupancy;  ///< of a launch
  /// What had to be assumed. Complete only after a run, since paths meet unknown data as they go.
  std::function<std::vector<Guess>()> guesses;
};

/// Every instruction must have a known opcode and a control code. The result serves one thread at a time. A launch runs
/// all its blocks on the one SM, with nothing around it; the folder `chip` puts it on a whole GPU. Throws InputError.
PreparedKernel prepare(const Kernel& kernel, const Arch& arch, const RunOptions& options = {});

/// Whether one block of every job fits on the SM at the same time.
bool fit_together(std::span<const Job> jobs, const Arch& arch);

}  // namespace smsp
