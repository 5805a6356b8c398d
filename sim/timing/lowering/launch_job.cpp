#include "timing/lowering/launch_job.hpp"

#include "exec/launch/cluster_paths.hpp"
#include "exec/launch/executed_path.hpp"

namespace smsp {
namespace {

using exec::Execution;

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

PreparedKernel job_for(const std::shared_ptr<const PreparedLaunch>& launch, std::vector<Assignment> clusters,
                       const RunOptions& options) {
  constexpr std::uint64_t kLeastLookAhead = 1 << 17;
  const exec::Plan& plan = launch->timing_plan();
  const auto owner = std::make_shared<std::pair<std::shared_ptr<const PreparedLaunch>, Execution>>(launch, plan);
  const std::shared_ptr<Execution> execution(owner, &owner->second);
  execution->look_ahead_steps = std::max(options.instruction_limit / 2, kLeastLookAhead);
  return {.job = {.blocks = clusters.size(),
                  .block = launch->footprint(),
                  .launched = true,
                  .ranks = plan.warps_interact ? static_cast<int>(launch->shape().cluster.size()) : 1,
                  .path = PathMaker(execution, std::move(clusters), launch->occupancy().blocks)},
          .occupancy = launch->occupancy(),
          .guesses = [execution] { return execution->assumptions.list(execution->plan.program); }};
}

}  // namespace smsp
