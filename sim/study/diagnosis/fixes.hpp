// Changes to a job that stand for a fix of its code. None of them alters which instructions a warp runs.
#pragma once

#include <functional>
#include <vector>

#include "sass/isa/program.hpp"
#include "timing/sm/base/job.hpp"

namespace smsp {

using JobChange = std::function<void(Job&)>;

/// Each takes the indices of the instructions to fix.
JobChange coalescing(const Program& program, const std::vector<std::size_t>& accesses);
JobChange without_bank_conflicts(const Program& program, const std::vector<std::size_t>& accesses);
/// They still issue, but reach no memory.
JobChange without_accesses(const Program& program, const std::vector<std::size_t>& accesses);
/// Each of these waits leaves one more group of wgmma in flight.
JobChange overlapping_wgmma(const std::vector<std::size_t>& waits);

}  // namespace smsp
