// Compares the kernels of two binaries or listings by their main loops, or by the one launch that the query describes.
#pragma once

#include "study/commands/gate/changes.hpp"

namespace smsp {

BuildComparison compare_builds(const CompareQuery& query, const Progress& progress);

}  // namespace smsp
