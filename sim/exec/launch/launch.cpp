#include "exec/launch/launch.hpp"

#include <fmt/core.h>

#include "exec/launch/dependence.hpp"
#include "exec/launch/trial.hpp"

namespace smsp {
namespace {

using exec::Execution;

/// The bytes that the kernel's accesses show it to have. An access beyond a stated size would fault.
int shared_bytes_needed(const CompiledKernel& kernel, const Launch& launch, const exec::LaunchShape& shape,
                        const Execution::SharedReach& reach) {
  const int reached = static_cast<int>(reach.end) - kernel.layout.first_shared_address;
  if (!launch.shared_bytes) return std::max(reached, kernel.program.shared_bytes.value_or(0));
  if (static_cast<int>(reach.end) <= shape.allocated_shared_bytes) return *launch.shared_bytes;
  throw exec::error_at(kernel.program, reach.instruction,
                       fmt::format("this access needs {} bytes of shared memory, but the launch gives a block only {}",
                                   reached, *launch.shared_bytes));
}

}  // namespace

PreparedLaunch::PreparedLaunch(std::shared_ptr<const CompiledKernel> kernel, const Launch& launch, const Arch& arch)
    : kernel_(std::move(kernel)),
      buffers_(launch.buffers, launch.textures),
      constants_(kernel_->program, launch, checked_shape(*kernel_, launch, arch), kernel_->layout, buffers_),
      data_(launch.data),
      registers_(launch.registers ? *launch.registers : registers_of(kernel_->program)) {
  const auto fit = [&](int shared_bytes) {
    shared_bytes_ = shared_bytes;
    footprint_ = checked_footprint(*kernel_, launch, shared_bytes, arch);
    occupancy_ = occupancy_of(footprint_, arch);
  };
  fit(launch.shared_bytes.value_or(kernel_->program.shared_bytes.value_or(0)));
  exec::Trial trial =
      exec::try_launch(*kernel_, constants_, buffers_, launch.data, clusters_at_once(shape(), occupancy_, arch));
  fit(shared_bytes_needed(*kernel_, launch, shape(), trial.shared_reach));
  if (launch.cooperative || kernel_->syncs_grid) require_whole_grid_at_once(shape(), occupancy_, arch);

  scope_ = std::move(trial.scope);
  timing_plan_.emplace(plan_for(exec::Extent::timing));
  scope_.differing = exec::effects_that_depend_on(*timing_plan_, exec::Origin::cluster);
  survey_plan_.emplace(plan_for(exec::Extent::survey));
}

exec::Plan PreparedLaunch::plan_for(exec::Extent extent) const {
  exec::Scope scope = scope_;
  scope.extent = extent;
  return {*kernel_, constants_, buffers_, data_, scope};
}

}  // namespace smsp
