#include "exec/launch/launch.hpp"

#include <fmt/core.h>

#include "exec/launch/cluster_paths.hpp"
#include "exec/launch/executed_path.hpp"
#include "exec/launch/trial.hpp"
#include "exec/occupancy.hpp"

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

/// Hands out the paths of one job. The warps of a cluster start together, and share what is made for the first.
class PathMaker {
 public:
  PathMaker(std::shared_ptr<Execution> execution, std::vector<Assignment> clusters, int blocks_at_once)
      : execution_(std::move(execution)), clusters_(std::move(clusters)), blocks_at_once_(blocks_at_once) {}

  std::unique_ptr<Path> operator()(std::uint64_t block, int warp, int rank) {
    const exec::LaunchShape& shape = execution_->plan.shape;
    const Assignment& assignment = clusters_.at(block);
    const auto first_resident = static_cast<exec::Word>(block % blocks_at_once_ * shape.warps());
    if (block == 0 && warp == 0) execution_->steps_looked_ahead = 0;
    if (!execution_->plan.warps_interact) {
      return exec::executed_path(execution_,
                                 {shape.block_of(assignment.cluster, rank), warp, rank, first_resident + warp});
    }
    auto cluster = latest_.lock();
    if (!cluster || std::exchange(latest_block_, block) != block) {
      const exec::Tickets tickets(*counters_, assignment.tickets != nullptr ? *assignment.tickets : exec::TicketLog{});
      latest_ = cluster = std::make_shared<exec::ClusterPaths>(execution_, assignment.cluster, tickets, first_resident);
      latest_block_ = block;
    }
    return exec::path_in_cluster(cluster, rank * shape.warps() + warp);
  }

 private:
  std::shared_ptr<Execution> execution_;
  std::vector<Assignment> clusters_;
  int blocks_at_once_;
  std::shared_ptr<exec::TicketCounters> counters_ =
      std::make_shared<exec::TicketCounters>();  ///< for those with no log
  std::weak_ptr<exec::ClusterPaths> latest_;
  std::uint64_t latest_block_ = 0;
};

}  // namespace

PreparedLaunch::PreparedLaunch(std::shared_ptr<const CompiledKernel> kernel, const Launch& launch, const Arch& arch)
    : kernel_(std::move(kernel)),
      buffers_(launch.buffers),
      constants_(kernel_->program, launch, checked_shape(*kernel_, launch, arch), kernel_->layout, buffers_) {
  const auto fit = [&](int shared_bytes) {
    footprint_ = checked_footprint(*kernel_, launch, shared_bytes, arch);
    occupancy_ = occupancy_of(footprint_, arch);
  };
  fit(launch.shared_bytes.value_or(kernel_->program.shared_bytes.value_or(0)));
  const auto clusters_at_once = [&] {
    return arch.chip.cluster_places(shape().cluster.size(), arch.sms).size() * occupancy_.blocks;
  };
  exec::Trial trial = exec::try_launch(*kernel_, constants_, buffers_, launch.data, clusters_at_once());
  fit(shared_bytes_needed(*kernel_, launch, shape(), trial.shared_reach));
  if ((launch.cooperative || kernel_->syncs_grid) && shape().grid_in_clusters().size() > clusters_at_once()) {
    throw InputError(
        fmt::format("a cooperative launch needs all its {} blocks on the GPU at once, and {} holds only {}",
                    shape().grid.size(), arch.name, clusters_at_once() * shape().cluster.size()));
  }

  timing_plan_.emplace(*kernel_, constants_, buffers_, launch.data, trial.scope);
  trial.scope.for_timing = false;
  survey_plan_.emplace(*kernel_, constants_, buffers_, launch.data, trial.scope);
}

PreparedKernel PreparedLaunch::job_for(std::vector<Assignment> clusters, const RunOptions& options) const {
  constexpr std::uint64_t kLeastLookAhead = 1 << 17;
  const auto owner =
      std::make_shared<std::pair<std::shared_ptr<const PreparedLaunch>, Execution>>(shared_from_this(), *timing_plan_);
  const std::shared_ptr<Execution> execution(owner, &owner->second);
  execution->look_ahead_steps = std::max(options.instruction_limit / 2, kLeastLookAhead);
  return {.job = {.blocks = clusters.size(),
                  .block = footprint_,
                  .launched = true,
                  .ranks = timing_plan_->warps_interact ? static_cast<int>(shape().cluster.size()) : 1,
                  .has_mbarriers = kernel_->has_mbarriers,
                  .path = PathMaker(execution, std::move(clusters), occupancy_.blocks)},
          .occupancy = occupancy_,
          .guesses = [execution] { return execution->assumptions.list(execution->plan.program); }};
}

}  // namespace smsp
