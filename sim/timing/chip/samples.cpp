#include "timing/chip/samples.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "timing/chip/busy_sm.hpp"
#include "timing/chip/costs.hpp"

namespace smsp::grid {
namespace {

constexpr std::size_t kMostTimedClasses = 6;
/// A class that takes less of the launch's time than this, on any SM, borrows the pace of another.
constexpr double kLeastShareOfTime = 0.02;
constexpr std::uint64_t kMostListedBlocks = 4096;

/// The SM on which a class takes the longest.
struct Home {
  const SmGroup* group = nullptr;
  double cycles = 0;
};

/// By rough costs, which do not depend on when a block has run.
std::vector<Home> homes_of_classes(const Schedule& schedule, std::uint32_t classes, const Arch& arch) {
  std::vector<Home> homes(classes);
  for (const SmGroup& group : schedule.groups) {
    std::vector<RoughCost> sums(classes);
    std::vector<double> longest(classes);
    for (const DealtCluster& cluster : group.clusters) {
      const RoughCost cost = rough_cost_of(*cluster.run, schedule.cluster_size, arch);
      const std::uint32_t own = cluster.run->block_class;
      sums[own].serial += static_cast<double>(cluster.weight) * cost.serial;
      sums[own].busy += static_cast<double>(cluster.weight) * std::max(cost.busy, cost.memory);
      longest[own] = std::max(longest[own], cost.serial);
    }
    for (std::uint32_t each = 0; each < classes; ++each) {
      const double cycles =
          soft_maximum(std::max(sums[each].serial / schedule.blocks_at_once, longest[each]), sums[each].busy);
      if (cycles > homes[each].cycles) homes[each] = {&group, cycles};
    }
  }
  return homes;
}

/// Blocks that mostly wait for each other run a few at a time, however many are resident.
int running_at_once(std::span<const DealtCluster> clusters, int resident) {
  double staying = 0;
  double running = 0;
  for (const DealtCluster& cluster : clusters) {
    staying += static_cast<double>(cluster.weight) * cluster.duration;
    running += static_cast<double>(cluster.weight) * (cluster.duration - cluster.waited);
  }
  if (2 * running > staying) return resident;
  const auto present = static_cast<double>(std::min<std::size_t>(resident, clusters.size()));
  return std::max(static_cast<int>(std::lround(present * running / staying)), 1);
}

}  // namespace

PaceSample sample_of(std::span<const DealtCluster> clusters, const Schedule& schedule, bool in_full) {
  PaceSample sample{.at_once = running_at_once(clusters, schedule.blocks_at_once)};
  std::uint64_t blocks = 0;
  for (const DealtCluster& cluster : clusters) blocks += cluster.weight;
  const std::uint64_t each = in_full ? 1 : (blocks - 1) / kMostListedBlocks + 1;
  for (const DealtCluster& bundle : clusters) {
    for (std::uint64_t member = 0; member < bundle.weight; member += each) {
      DealtCluster& part = sample.clusters.emplace_back(bundle);
      part.index += member * bundle.stride;
      part.weight = std::min(each, bundle.weight - member);
    }
  }
  std::ranges::sort(sample.clusters, {}, &DealtCluster::index);
  return sample;
}

PaceSamples sample_classes(const Schedule& schedule, std::uint32_t classes, const Arch& arch) {
  const std::vector<Home> homes = homes_of_classes(schedule, classes, arch);
  std::vector<std::uint32_t> timed(classes);
  std::iota(timed.begin(), timed.end(), 0);
  std::ranges::stable_sort(timed, std::greater<>(), [&](std::uint32_t each) { return homes[each].cycles; });
  const double least_cycles = kLeastShareOfTime * homes[timed.front()].cycles;
  std::erase_if(timed, [&](std::uint32_t each) { return homes[each].cycles < least_cycles; });
  timed.resize(std::min(timed.size(), kMostTimedClasses));

  PaceSamples chosen;
  for (const std::uint32_t own : timed) {
    std::vector<DealtCluster> clusters = homes[own].group->clusters;
    std::erase_if(clusters, [&](const DealtCluster& cluster) { return cluster.run->block_class != own; });
    chosen.samples.push_back(sample_of(clusters, schedule, false));
  }
  // Classes are numbered by their length, so the nearest number is the most alike.
  for (std::uint32_t own = 0; own < classes; ++own) {
    const auto distance = [&](std::uint32_t other) { return std::max(own, other) - std::min(own, other); };
    chosen.of_class.push_back(std::ranges::min_element(timed, {}, distance) - timed.begin());
  }
  return chosen;
}

}  // namespace smsp::grid
