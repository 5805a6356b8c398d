#include "exec/launch/cluster_paths.hpp"

#include <fmt/core.h>

namespace smsp::exec {
namespace {

/// This is small, so that a warp which nobody waits for does not run far ahead.
constexpr int kStepsPerWarpSwitch = 16;
constexpr std::size_t kLongestBacklog = 1 << 22;

/// Its steps depend on those of the other warps, so it never promises that a period will repeat.
class PathInCluster final : public Path {
 public:
  PathInCluster(std::shared_ptr<ClusterPaths> cluster, int warp) : cluster_(std::move(cluster)), warp_(warp) {}

  void next(Step& step) override { cluster_->next(warp_, step); }
  std::uint64_t repeats(std::span<const Step> /*period*/, std::uint64_t /*limit*/) override { return 0; }
  void skip(std::span<const Step> /*period*/, std::uint64_t /*times*/) override {}

 private:
  std::shared_ptr<ClusterPaths> cluster_;
  int warp_;
};

}  // namespace

ClusterPaths::ClusterPaths(std::shared_ptr<Execution> execution, std::uint64_t index, Tickets tickets,
                           Word first_resident)
    : execution_(std::move(execution)),
      cluster_(*execution_, index, std::move(tickets), first_resident),
      backlogs_(cluster_.size()) {}

void ClusterPaths::next(int warp, Step& step) {
  Backlog& backlog = backlogs_[warp];
  if (backlog.steps.empty()) {
    while (!cluster_.step(warp, step)) {
      if (run_others(warp)) continue;
      // The others may have freed this warp on their way to a wait, so it tries again before one is given up.
      if (cluster_.step(warp, step)) break;
      cluster_.time_out_one_wait();
      run_others(warp);
    }
    return;
  }
  const Backlog::Entry& entry = backlog.steps.front();
  step.first = entry.first;
  step.last = entry.last;
  step.details = entry.details;
  backlog.steps.pop_front();
  for (int line = 0; line < step.details.line_count; ++line, backlog.lines.pop_front()) {
    step.lines[line] = backlog.lines.front();
  }
}

/// Returns whether any of them made a step.
bool ClusterPaths::run_others(int waiting) {
  bool moved = false;
  Step step;
  for (int warp = 0; warp < cluster_.size(); ++warp) {
    Backlog& backlog = backlogs_[warp];
    for (int count = 0; warp != waiting && count < kStepsPerWarpSwitch && cluster_.step(warp, step); ++count) {
      backlog.steps.push_back({step.first, step.last, step.details});
      backlog.lines.insert(backlog.lines.end(), step.touched().begin(), step.touched().end());
      moved = true;
    }
    if (backlog.steps.size() + backlog.lines.size() > kLongestBacklog) {
      throw error_at(execution_->plan.program, backlog.steps.back().last,
                     fmt::format("the run may never end: a warp has made {} steps and accesses up to here, and another "
                                 "still waits for it",
                                 kLongestBacklog));
    }
  }
  return moved;
}

std::unique_ptr<Path> path_in_cluster(std::shared_ptr<ClusterPaths> cluster, int warp) {
  return std::make_unique<PathInCluster>(std::move(cluster), warp);
}

}  // namespace smsp::exec
