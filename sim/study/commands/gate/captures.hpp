// Compares the kernels of two captures, each by the sum of its launches.
#pragma once

#include "study/commands/gate/changes.hpp"

namespace smsp {

BuildComparison compare_captured_kernels(const CompareQuery& query);

}  // namespace smsp
