// Two builds or two captures, kernel by kernel: the gate of a library's CI.
#pragma once

#include "study/commands/compare.hpp"
#include "study/commands/gate/changes.hpp"

namespace smsp {

/// A kernel that cannot be simulated does not stop the others. Throws InputError for a fault of a whole side.
BuildComparison compare_each_kernel(const CompareQuery& query, const Progress& progress = {});

}  // namespace smsp
