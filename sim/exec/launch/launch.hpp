// A launch that has been checked and planned.
#pragma once

#include <memory>
#include <span>

#include "exec/launch/execution.hpp"
#include "exec/occupancy.hpp"

namespace smsp {

/// It does not change once it is made, so threads may share it.
class PreparedLaunch {
 public:
  /// Throws InputError for a launch that CUDA would refuse.
  PreparedLaunch(std::shared_ptr<const CompiledKernel> kernel, const Launch& launch, const Arch& arch);
  PreparedLaunch(const PreparedLaunch&) = delete;  // its plans point into it
  PreparedLaunch& operator=(const PreparedLaunch&) = delete;

  [[nodiscard]] const CompiledKernel& kernel() const { return *kernel_; }
  [[nodiscard]] const exec::LaunchShape& shape() const { return constants_.shape(); }
  [[nodiscard]] const BlockFootprint& footprint() const { return footprint_; }
  [[nodiscard]] const Occupancy& occupancy() const { return occupancy_; }
  /// Of a thread, and of a block, before the hardware rounds them up.
  [[nodiscard]] int registers() const { return registers_; }
  [[nodiscard]] int shared_bytes() const { return shared_bytes_; }
  /// Computes branches and all addresses.
  [[nodiscard]] const exec::Plan& timing_plan() const { return *timing_plan_; }
  /// Computes only branches and what leaves the SM.
  [[nodiscard]] const exec::Plan& survey_plan() const { return *survey_plan_; }
  /// Makes another plan, which must not outlive this.
  [[nodiscard]] exec::Plan plan_for(exec::Extent extent) const;
  /// Whether the model has to execute other warps to find the path of one.
  [[nodiscard]] bool warps_interact() const { return timing_plan_->warps_interact; }

 private:
  std::shared_ptr<const CompiledKernel> kernel_;
  exec::Buffers buffers_;
  exec::ConstantBank constants_;
  DataBehaviour data_;
  exec::Scope scope_;
  BlockFootprint footprint_;
  Occupancy occupancy_;
  int registers_ = 0;
  int shared_bytes_ = 0;
  std::optional<exec::Plan> timing_plan_;
  std::optional<exec::Plan> survey_plan_;
};

}  // namespace smsp
