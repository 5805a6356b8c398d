#include "timing/chip/activity.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/ratio.hpp"

namespace smsp::grid {
namespace {

/// A unit that is busy for this share of the launch bounds it.
constexpr double kSaturatedUnit = 0.85;

/// What Nsight Compute shows for the warps of a block that the chip holds up.
Stall stall_for(Bound bound) {
  if (bound == Bound::timer) return Stall::wait;
  return bound == Bound::atomics ? Stall::lg_throttle : Stall::long_scoreboard;
}

}  // namespace

Activity::Activity(const Grid& grid, const Workload& workload, const Arch& arch)
    : grid_(grid),
      groups_(arch.sms, {.by_class = std::vector<Share>(grid.samples.size())}),
      microseconds_(run_alone(workload, arch.chip, arch.sms,
                              [&](const Stay& stay) {
                                Group& group = groups_[stay.group];
                                const ClusterRun& run = grid.runs[stay.bundle.run];
                                Share& share = group.by_class[run.block_class];
                                const auto blocks = static_cast<double>(stay.bundle.count);
                                share.blocks += blocks;
                                share.instructions += blocks * run.instructions_of_block();
                                share.running += stay.interval.end - stay.interval.start -
                                                 std::reduce(stay.waited.begin(), stay.waited.end());
                                std::ranges::transform(group.waited, stay.waited, group.waited.begin(), std::plus<>());
                                group.interval = {
                                    std::min(group.interval.value_or(stay.interval).start, stay.interval.start),
                                    stay.interval.end};
                              })),
      bound_(find_bound(workload)) {}

const Activity::Group& Activity::last_group() const {
  // Of SMs that differ only by rounding, the first.
  const double longest = std::ranges::max_element(groups_, {}, &Group::active)->active();
  return *std::ranges::find_if(groups_, [&](const Group& group) { return group.active() >= longest * (1 - 1e-9); });
}

double Activity::active_microseconds() const {
  double sum = 0;
  for (const Group& group : groups_) sum += group.active();
  return sum * grid_.schedule.cluster_size;
}

std::size_t Activity::main_class() const {
  const std::vector<Share>& shares = last_group().by_class;
  // A few long blocks can keep the SM active for longer than many short ones that take more of its places.
  const auto time_of = [&](const Share& share) {
    return share.running / std::clamp<double>(share.blocks, 1, grid_.schedule.blocks_at_once);
  };
  return std::ranges::max_element(shares, {}, time_of) - shares.begin();
}

Bound Activity::find_bound(const Workload& workload) const {
  ByBound<double> busy{};
  for (const LikeClusters& run : workload.runs) {
    for (std::size_t unit = 0; unit < kSharedUnits; ++unit)
      busy.at(unit) += static_cast<double>(run.count) * run.holds.at(unit);
  }
  busy[Bound::dispatcher] = static_cast<double>(workload.clusters) * workload.dispatch_interval;
  const auto* busiest = std::ranges::max_element(busy);
  if (*busiest > kSaturatedUnit * (microseconds_ - workload.setup)) return static_cast<Bound>(busiest - busy.begin());

  ByBound<double> spent = last_group().waited;
  for (const Share& share : last_group().by_class) spent[Bound::sms] += share.running;
  return static_cast<Bound>(std::ranges::max_element(spent) - spent.begin());
}

Counts Activity::counts_of(const Share& share, std::size_t block_class, const SmRun& run) const {
  double sampled = 0;
  for (const DealtCluster& cluster : grid_.samples[block_class].clusters) {
    sampled += static_cast<double>(cluster.weight) * cluster.run->instructions_of_block();
  }
  return extended(run.counts, share.instructions / sampled, share.instructions / sampled);
}

SmRun Activity::last_sm(std::span<const SmRun> runs, double clock_mhz) const {
  const Group& group = last_group();
  SmRun sm{.simulated = runs[main_class()].simulated};
  sm.counts.jobs.resize(1);
  double blocks = 0;
  for (std::size_t each = 0; each < runs.size(); ++each) {
    if (group.by_class[each].blocks == 0) continue;
    add_tallies(sm.counts, counts_of(group.by_class[each], each, runs[each]));
    blocks += group.by_class[each].blocks;
  }
  sm.blocks = std::llround(blocks);
  sm.counts.jobs.front() = {std::llround(group.active() * clock_mhz), sm.counts.instructions,
                            sm.simulated.jobs.front().clock_share};
  sm.counts.cycles = sm.counts.jobs.front().cycles;
  for (std::size_t cause = 0; cause < group.waited.size(); ++cause) {
    const auto warp_cycles =
        static_cast<std::uint64_t>(group.waited.at(cause) * clock_mhz * grid_.launch->footprint().warps);
    sm.counts.stalls[static_cast<int>(stall_for(static_cast<Bound>(cause)))] += warp_cycles;
    sm.counts.warp_cycles += warp_cycles;
  }
  return sm;
}

Counts Activity::all_sms(std::span<const SmRun> runs) const {
  Counts counts;
  for (std::size_t each = 0; each < runs.size(); ++each) {
    Share all;
    for (const Group& group : groups_)
      all.instructions += group.by_class[each].instructions * grid_.schedule.cluster_size;
    add_tallies(counts, counts_of(all, each, runs[each]));
  }
  return counts;
}

}  // namespace smsp::grid
