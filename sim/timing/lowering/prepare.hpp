// Makes a kernel ready for the model.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "arch/arch.hpp"
#include "exec/launch/assumptions.hpp"
#include "exec/occupancy.hpp"
#include "sass/isa/workload.hpp"
#include "timing/sm/run.hpp"

namespace smsp {

/// More warps on a sub-partition than its registers hold. They run all the same: a sweep over warps asks what more of
/// them would buy.
struct TooManyWarps {
  int warps = 0;
  int registers = 0;  ///< of a thread
};

struct PreparedKernel {
  Job job;
  std::optional<Occupancy> occupancy;  ///< of a launch
  /// What had to be assumed. Complete only after a run, since paths meet unknown data as they go.
  std::function<std::vector<exec::Assumption>()> guesses;
  std::optional<TooManyWarps> too_many_warps;  ///< of a loop or a trace
};

/// Every instruction must have a known opcode and a control code. The result serves one thread at a time. A launch runs
/// all its blocks on the one SM, with nothing around it; the folder `chip` puts it on a whole GPU. Throws InputError.
PreparedKernel prepare(const Kernel& kernel, const Arch& arch, const RunOptions& options = {});

/// Whether one block of every job fits on the SM at the same time.
bool fit_together(std::span<const Job> jobs, const Arch& arch);

}  // namespace smsp
