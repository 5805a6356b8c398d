#include "timing/chip/census.hpp"

#include <algorithm>
#include <array>

#include "exec/launch/alike_blocks.hpp"
#include "exec/launch/dependence.hpp"
#include "exec/launch/steering.hpp"
#include "exec/launch/walk.hpp"
#include "support/parallel.hpp"
#include "timing/chip/record.hpp"

namespace smsp::grid {
namespace {

// In units of Walk::effort.
constexpr double kEffortOfProofs = 30e6;
constexpr double kEffortOfCounting = 300e6;
/// Warps that interact belong to long blocks, among which a sample overlooks little.
constexpr double kEffortOfCountingClusters = 40e6;
/// Where neither samples nor data show that clusters differ, counting only looks for a rare one among many short ones.
constexpr double kEffortOfSearching = 12e6;
constexpr double kEffortOfSearchingCluster = 200;
/// A smaller box is cheaper to execute than to cut again.
constexpr std::uint64_t kSmallestBox = 16;
constexpr std::uint64_t kMostRuns = 1 << 22;

/// A part of the grid, in clusters.
struct Box {
  std::array<std::uint32_t, 3> origin{};
  std::array<std::uint32_t, 3> size{};

  [[nodiscard]] std::uint64_t clusters() const { return std::uint64_t{size[0]} * size[1] * size[2]; }
};

/// Whether a branch on data ends a loop, or may pass one by. Any other makes no cluster many times as long as the rest.
bool data_may_lengthen_clusters(const exec::Plan& plan) {
  std::vector<bool> ends_loop(plan.starts.size());
  const std::vector<bool> is_slow_path = exec::slow_path_branches(plan);
  for (const exec::StepEnd& stop : plan.stops) ends_loop[stop.instruction] = stop.fork.loop >= 0 && !stop.fork.forced;
  const std::vector<bool> leads_to_loop = exec::leading_to(plan.kernel.graph, ends_loop);
  const std::vector<bool> on_data = exec::effects_that_depend_on(plan, exec::Origin::data);
  return std::ranges::any_of(plan.stops, [&](const exec::StepEnd& stop) {
    const std::uint32_t at = stop.instruction;
    return stop.effect.steers() && on_data[at] && leads_to_loop[at] && !stop.fork.forced && !is_slow_path[at];
  });
}

class Census {
 public:
  Census(const PreparedLaunch& launch, bool clusters_differ)
      : plan_(launch.plan_for(exec::Extent::branches)),
        grid_(plan_.started),
        alike_(plan_),
        most_effort_(plan_.warps_interact ? kEffortOfCountingClusters : kEffortOfCounting) {
    if (clusters_differ ||
        (plan_.follows_content && plan_.buffers.may_have_read_content() && data_may_lengthen_clusters(plan_)))
      return;
    most_effort_ =
        std::min(most_effort_, kEffortOfSearching + kEffortOfSearchingCluster * static_cast<double>(grid_.size()));
  }

  std::optional<std::vector<CountedRun>> take() && {
    if (plan_.draws_tickets) return std::nullopt;  // the order of the whole grid decides who gets which
    if (alike_.in_whole_grid()) return std::vector<CountedRun>{{0, grid_.size(), work_of(0)}};
    divide({.size = {grid_.x, grid_.y, grid_.z}});
    if (proved_.size() + unproved_.size() > kMostRuns || !can_afford_the_rest()) return std::nullopt;
    execute_the_rest();
    std::ranges::sort(proved_, {}, &CountedRun::first);
    std::vector<CountedRun> runs;
    for (const CountedRun& run : proved_) append(runs, run);
    return runs;
  }

 private:
  static void append(std::vector<CountedRun>& runs, const CountedRun& run) {
    if (!runs.empty() && runs.back().work == run.work && runs.back().first + runs.back().count == run.first) {
      runs.back().count += run.count;
    } else {
      runs.push_back(run);
    }
  }

  /// Adds what it has cost to `effort`.
  static Work work_of(exec::Execution& execution, std::uint64_t cluster, std::uint64_t& effort) {
    exec::TicketCounters none;
    exec::Walk walk(execution, cluster, exec::Tickets(none), {});
    walk.proceed(kMostStepsOfCluster);
    effort += walk.effort();
    Work work;
    for (const exec::Walk::BlockWork& block : walk.blocks()) work.add(block.sum);
    return work;
  }

  Work work_of(std::uint64_t cluster) { return work_of(execution_, cluster, effort_); }

  [[nodiscard]] std::uint64_t index_of(const std::array<std::uint32_t, 3>& at) const {
    return grid_.index_of({at[0], at[1], at[2]});
  }

  /// What is linear along every edge of a box is so within it.
  bool is_alike_along(const Box& box, int axis) {
    const int second = (axis + 1) % 3;
    const int third = (axis + 2) % 3;
    std::array<std::uint32_t, 3> step{};
    step[axis] = 1;
    for (std::uint32_t a = 0; a < std::min(box.size[second], 2U); ++a) {
      for (std::uint32_t b = 0; b < std::min(box.size[third], 2U); ++b) {
        std::array<std::uint32_t, 3> corner = box.origin;
        corner[second] += a * (box.size[second] - 1);
        corner[third] += b * (box.size[third] - 1);
        if (!alike_.in_row({index_of(corner), index_of(step), box.size[axis]})) return false;
      }
    }
    return true;
  }

  /// Halves the box along its longest axis that cannot be proved, until its parts can or are small.
  void divide(const Box& box) {
    if (box.clusters() <= kSmallestBox || plan_.warps_interact ||
        static_cast<double>(alike_.effort() + effort_) > std::min(kEffortOfProofs, most_effort_)) {
      return add_rows(box, {}, unproved_);
    }
    std::array axes = {2, 1, 0};
    std::ranges::stable_sort(axes, std::greater<>(), [&](int axis) { return box.size[axis]; });
    const auto* axis = std::ranges::find_if(axes, [&](int each) { return !is_alike_along(box, each); });
    if (axis == axes.end()) return add_rows(box, work_of(index_of(box.origin)), proved_);
    Box lower = box;
    Box upper = box;
    lower.size[*axis] /= 2;
    upper.origin[*axis] += lower.size[*axis];
    upper.size[*axis] -= lower.size[*axis];
    divide(lower);
    divide(upper);
  }

  void add_rows(const Box& box, const Work& work, std::vector<CountedRun>& runs) const {
    const std::uint32_t rows_at_once = box.size[0] == grid_.x ? box.size[1] : 1;
    for (std::uint32_t z = 0; z < box.size[2]; ++z) {
      for (std::uint32_t y = 0; y < box.size[1] && runs.size() <= kMostRuns; y += rows_at_once) {
        const std::uint64_t first = index_of({box.origin[0], box.origin[1] + y, box.origin[2] + z});
        append(runs, {first, std::uint64_t{box.size[0]} * rows_at_once, work});
      }
    }
  }

  /// Judges by a few of them.
  bool can_afford_the_rest() {
    constexpr std::uint64_t kTrials = 7;
    for (const CountedRun& run : unproved_) starts_.push_back(starts_.back() + run.count);
    const auto clusters = static_cast<double>(starts_.back());
    std::uint64_t effort = 0;
    for (std::uint64_t trial = 0; trial < kTrials && starts_.back() > 0; ++trial) {
      work_of(execution_, unproved_cluster(spread_position(trial, kTrials, starts_.back())), effort);
      if (static_cast<double>(effort) / kTrials * clusters > most_effort_) return false;
    }
    return true;
  }

  [[nodiscard]] std::uint64_t unproved_cluster(std::uint64_t n) const {
    const std::size_t run = std::ranges::upper_bound(starts_, n) - starts_.begin() - 1;
    return unproved_[run].first + n - starts_[run];
  }

  void execute_the_rest() {
    constexpr std::uint64_t kParts = 64;
    std::vector<std::vector<CountedRun>> parts(kParts);
    for_each_index(kParts, [&](std::size_t part) {
      exec::Execution execution(plan_);
      std::uint64_t effort = 0;
      for (std::uint64_t n = starts_.back() * part / kParts; n < starts_.back() * (part + 1) / kParts; ++n) {
        const std::uint64_t cluster = unproved_cluster(n);
        append(parts[part], {cluster, 1, work_of(execution, cluster, effort)});
      }
    });
    for (const std::vector<CountedRun>& part : parts) proved_.insert(proved_.end(), part.begin(), part.end());
  }

  exec::Plan plan_;
  Dim3 grid_;
  exec::AlikeBlocks alike_;
  double most_effort_;
  exec::Execution execution_{plan_};
  std::uint64_t effort_ = 0;
  std::vector<CountedRun> proved_;
  std::vector<CountedRun> unproved_;
  std::vector<std::uint64_t> starts_ = {0};  ///< where each unproved run starts, among all their clusters
};

}  // namespace

std::optional<std::vector<CountedRun>> count_work(const PreparedLaunch& launch, bool clusters_differ) {
  return Census(launch, clusters_differ).take();
}

}  // namespace smsp::grid
