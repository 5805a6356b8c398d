// Changes to a launch's blocks that stand for a fix of its code. None of them alters which instructions a warp runs.
#pragma once

#include <vector>

#include "sass/isa/program.hpp"
#include "study/diagnosis/trial.hpp"

namespace smsp {

/// Each takes the indices of the instructions to fix.
JobChange coalescing(const Program& program, const std::vector<std::size_t>& accesses);
JobChange without_bank_conflicts(const Program& program, const std::vector<std::size_t>& accesses);
/// They still issue, but reach no memory.
JobChange without_accesses(const Program& program, const std::vector<std::size_t>& accesses);
/// Each of these waits leaves one more group of wgmma in flight.
JobChange overlapping_wgmma(const std::vector<std::size_t>& waits);
/// Arithmetic in FP64 becomes an addition in FP32, and a conversion a move.
JobChange in_single_precision(const Program& program, const Arch& arch, const std::vector<std::size_t>& instructions);

}  // namespace smsp
