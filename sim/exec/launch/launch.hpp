// A launch that has been checked and planned, and the jobs that it gives the model.
#pragma once

#include <memory>
#include <span>

#include "exec/launch/execution.hpp"
#include "exec/prepare.hpp"

namespace smsp {

/// One cluster that an SM takes part in.
struct Assignment {
  std::uint64_t cluster = 0;
  const exec::TicketLog* tickets = nullptr;  ///< what its global atomics returned in the untimed run
};

/// It does not change once it is made, so threads may share it.
class PreparedLaunch : public std::enable_shared_from_this<PreparedLaunch> {
 public:
  /// Throws InputError for a launch that CUDA would refuse.
  PreparedLaunch(std::shared_ptr<const CompiledKernel> kernel, const Launch& launch, const Arch& arch);
  PreparedLaunch(const PreparedLaunch&) = delete;  // its plans point into it
  PreparedLaunch& operator=(const PreparedLaunch&) = delete;

  [[nodiscard]] const CompiledKernel& kernel() const { return *kernel_; }
  [[nodiscard]] const exec::LaunchShape& shape() const { return constants_.shape(); }
  [[nodiscard]] const BlockFootprint& footprint() const { return footprint_; }
  [[nodiscard]] const Occupancy& occupancy() const { return occupancy_; }
  /// Computes branches and all addresses.
  [[nodiscard]] const exec::Plan& timing_plan() const { return *timing_plan_; }
  /// Computes only branches and what leaves the SM.
  [[nodiscard]] const exec::Plan& survey_plan() const { return *survey_plan_; }

  /// The SMs of one cluster, which run these clusters in order. The job lacks its ops, and keeps this launch alive.
  /// The instruction limit of `options` bounds how far its paths look ahead.
  [[nodiscard]] PreparedKernel job_for(std::vector<Assignment> clusters, const RunOptions& options) const;

 private:
  std::shared_ptr<const CompiledKernel> kernel_;
  exec::Buffers buffers_;
  exec::ConstantBank constants_;
  BlockFootprint footprint_;
  Occupancy occupancy_;
  std::optional<exec::Plan> timing_plan_;
  std::optional<exec::Plan> survey_plan_;
};

}  // namespace smsp
