// The job that some clusters of a launch give the model.
#pragma once

#include "exec/launch/launch.hpp"
#include "timing/lowering/prepare.hpp"

namespace smsp {

/// One cluster that an SM takes part in.
struct Assignment {
  std::uint64_t cluster = 0;
  const exec::TicketLog* tickets = nullptr;  ///< what its global atomics returned in the untimed run
};

/// The SMs of one cluster, which run these clusters in order. The job lacks its ops, and keeps the launch alive.
/// The instruction limit of `options` bounds how far its paths look ahead.
PreparedKernel job_for(const std::shared_ptr<const PreparedLaunch>& launch, std::vector<Assignment> clusters,
                       const RunOptions& options);

}  // namespace smsp
