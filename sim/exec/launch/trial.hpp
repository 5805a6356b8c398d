// A short run of a launch's first and last cluster, which follows every load and store.
//
// Nearly all data in memory is unknown and steers nothing, and following it would make every run several times slower.
// The trial shows which few loads find known values, and which stores put those there.
#pragma once

#include "exec/launch/execution.hpp"

namespace smsp::exec {

struct Trial {
  Scope scope;
  Execution::SharedReach shared_reach;
};

/// `clusters_at_once` is how many the GPU runs side by side. Throws InputError for a launch that cannot be planned.
Trial try_launch(const CompiledKernel& kernel, const ConstantBank& constants, const Buffers& buffers,
                 const DataBehaviour& data, std::uint64_t clusters_at_once);

}  // namespace smsp::exec
