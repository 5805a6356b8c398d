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
  /// Computes branches and all addresses.
  [[nodiscard]] const exec::Plan& timing_plan() const { return *timing_plan_; }
  /// Computes only branches and what leaves the SM.
  [[nodiscard]] const exec::Plan& survey_plan() const { return *survey_plan_; }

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
