#include "timing/chip/schedule.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

namespace smsp::grid {
namespace {

/// Of those between the survey's head and its tail.
constexpr std::uint64_t kMostDealtClusters = 1 << 16;
constexpr int kTimeBins = 256;

/// A block is held up either by its own longest chain of waits, or by the units that it shares with its neighbours.
struct BlockCost {
  double alone = 0;
  double shared = 0;  ///< the cycles for which it holds the busiest of those units
};

BlockCost cost_of(const ClusterRecord& record, int cluster_size, const Arch& arch) {
  const Work& work = record.heaviest_block;
  const double issue = static_cast<double>(std::max(work.instructions, work.tensor_cycles)) / arch.sub_partitions;
  const double bytes = static_cast<double>(record.sectors * exec::kSectorBytes) / cluster_size;
  return {static_cast<double>(record.serial_time + arch.front.launch.turnaround),
          std::max(issue, bytes * arch.sms / arch.memory.outer.l2_read_bytes)};
}

std::vector<DealtCluster> clusters_to_deal(const Survey& survey, bool every_cluster) {
  const std::uint64_t between = survey.tail - std::min(survey.head, survey.tail);
  const std::uint64_t dealt = every_cluster ? between : std::min(between, kMostDealtClusters);
  const double weight = static_cast<double>(between) / static_cast<double>(std::max<std::uint64_t>(dealt, 1));
  std::vector<DealtCluster> clusters;
  const auto add = [&](std::uint64_t index, double count) {
    clusters.push_back({index, &survey.work_of(index), count});
  };
  for (std::uint64_t index = 0; index < survey.head; ++index) add(index, 1);
  for (std::uint64_t n = 0; n < dealt; ++n)
    add(survey.head + static_cast<std::uint64_t>(static_cast<double>(n) * weight), weight);
  for (std::uint64_t index = survey.tail; index < survey.clusters; ++index) add(index, 1);
  return clusters;
}

/// Calls `visit` with each bin of time that the cluster runs in, and for how long it does.
template <typename Visit>
void for_each_bin(const DealtCluster& cluster, double bin_length, Visit visit) {
  for (auto bin = static_cast<int>(cluster.start / bin_length); bin < kTimeBins && bin * bin_length < cluster.end();
       ++bin) {
    visit(bin, std::min(cluster.end(), (bin + 1) * bin_length) - std::max(cluster.start, bin * bin_length));
  }
}

void add_traffic(const SmGroup& group, double bin_length, std::vector<double>& bins) {
  for (const DealtCluster& cluster : group.clusters) {
    const double rate = static_cast<double>(cluster.work->sectors) / cluster.duration;
    for_each_bin(cluster, bin_length, [&](int bin, double time) { bins[bin] += rate * time; });
  }
}

}  // namespace

Schedule deal_grid(const Survey& survey, const PreparedLaunch& launch, const Arch& arch, bool every_cluster) {
  Schedule schedule{.blocks_at_once = launch.occupancy().blocks, .cluster_size = launch.footprint().cluster_size};
  for (const int gpc : arch.chip.gpcs_of_sm_groups(schedule.cluster_size, arch.sms)) {
    if (schedule.groups.size() < survey.clusters) schedule.groups.push_back({gpc});
  }
  const std::size_t groups = schedule.groups.size();
  const std::uint64_t neighbours =
      std::min<std::uint64_t>(schedule.blocks_at_once, (survey.clusters + groups - 1) / groups);

  using FreeSlot = std::pair<double, std::size_t>;
  std::priority_queue<FreeSlot, std::vector<FreeSlot>, std::greater<>> free_slots;
  for (std::size_t slot = 0; slot < groups * neighbours; ++slot) free_slots.emplace(0, slot);
  std::vector<double> alone_by_slot(groups * neighbours);
  std::vector<double> shared_by_group(groups);
  for (DealtCluster cluster : clusters_to_deal(survey, every_cluster)) {
    const auto [now, slot] = free_slots.top();
    free_slots.pop();
    const BlockCost cost = cost_of(*cluster.work, schedule.cluster_size, arch);
    // The oldest block of an SM issues first, so the first wave's blocks end one after another.
    const std::uint64_t sharers = now == 0 && survey.clusters > groups * neighbours ? slot / groups + 1 : neighbours;
    cluster.start = now;
    cluster.duration = std::hypot(cost.alone, static_cast<double>(sharers) * cost.shared);
    free_slots.emplace(cluster.end(), slot);
    alone_by_slot[slot] += cluster.weight * cost.alone;
    shared_by_group[slot % groups] += cluster.weight * cost.shared;
    schedule.groups[slot % groups].clusters.push_back(cluster);
  }
  for (std::size_t slot = 0; slot < alone_by_slot.size(); ++slot) {
    double& load = schedule.groups[slot % groups].load;
    load = std::max(load, std::hypot(alone_by_slot[slot], shared_by_group[slot % groups]));
  }
  return schedule;
}

std::vector<float> Schedule::competitors(const SmGroup& group) const {
  double end = 0;
  for (const SmGroup& each : groups) end = std::max(end, std::ranges::max(each.clusters, {}, &DealtCluster::end).end());
  const double bin_length = end / kTimeBins;
  std::vector<double> all(kTimeBins);
  std::vector<double> own(kTimeBins);
  for (const SmGroup& each : groups) add_traffic(each, bin_length, all);
  add_traffic(group, bin_length, own);

  std::vector<float> ratios;
  for (const DealtCluster& cluster : group.clusters) {
    double of_all = 0;
    double of_group = 0;
    for_each_bin(cluster, bin_length, [&](int bin, double time) {
      of_all += all[bin] * time;
      of_group += own[bin] * time;
    });
    // An SM with less traffic than the others is not held below an equal share.
    const double ratio = of_group > 0 ? cluster_size * of_all / of_group : busy_sms();
    ratios.push_back(static_cast<float>(std::clamp<double>(ratio, 1, busy_sms())));
  }
  return ratios;
}

}  // namespace smsp::grid
