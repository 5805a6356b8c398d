#include "timing/chip/schedule.hpp"

#include <algorithm>

#include "timing/chip/costs.hpp"
#include "timing/chip/simulation.hpp"

namespace smsp::grid {
namespace {

constexpr int kTimeBins = 256;

/// The sectors that some SMs ask for over time.
class TrafficOverTime {
 public:
  explicit TrafficOverTime(double end) : bin_length_(end / kTimeBins), bins_(kTimeBins) {}

  void add(const SmGroup& group) {
    for (const DealtCluster& cluster : group.clusters) {
      const double rate = cluster.run->sectors() / cluster.duration;
      for_each_bin(cluster, [&](int bin, double time) { bins_[bin] += rate * time; });
    }
  }

  [[nodiscard]] double during(const DealtCluster& cluster) const {
    double sum = 0;
    for_each_bin(cluster, [&](int bin, double time) { sum += bins_[bin] * time; });
    return sum;
  }

 private:
  /// Calls `visit` with each bin of time that the cluster runs in, and for how long it does.
  template <typename Visit>
  void for_each_bin(const DealtCluster& cluster, Visit visit) const {
    for (auto bin = static_cast<int>(cluster.start / bin_length_); bin < kTimeBins && bin * bin_length_ < cluster.end();
         ++bin) {
      visit(bin, std::min(cluster.end(), (bin + 1) * bin_length_) - std::max(cluster.start, bin * bin_length_));
    }
  }

  double bin_length_;
  std::vector<double> bins_;
};

void find_competitors(Schedule& schedule) {
  TrafficOverTime all(schedule.end);
  for (const SmGroup& group : schedule.groups) all.add(group);
  for (SmGroup& group : schedule.groups) {
    TrafficOverTime own(schedule.end);
    own.add(group);
    for (DealtCluster& cluster : group.clusters) {
      // An SM with less traffic than the others is not held below an equal share.
      const double of_group = own.during(cluster);
      const double ratio = of_group > 0 ? schedule.cluster_size * all.during(cluster) / of_group : schedule.busy_sms();
      cluster.competitors = static_cast<float>(std::clamp<double>(ratio, 1, schedule.busy_sms()));
    }
  }
}

}  // namespace

Schedule deal_grid(const Survey& survey, std::uint32_t classes, const PreparedLaunch& launch, const Arch& arch) {
  Schedule schedule{.blocks_at_once = launch.occupancy().blocks, .cluster_size = launch.footprint().cluster_size};
  for (const int gpc : arch.chip.gpcs_of_sm_groups(schedule.cluster_size, arch.sms)) schedule.groups.push_back({gpc});

  // The order of the accesses needs each cluster that has touches by itself.
  std::vector<ClusterRun> runs;
  std::vector<const ClusterRun*> origins;
  for (const ClusterRun& run : survey.runs) {
    for (std::uint64_t first = run.first; first < run.first + run.count; first += runs.back().count) {
      const std::uint64_t end = survey.touches_of(first) != nullptr ? first + 1 : survey.stretches[run.stretch].tail;
      runs.push_back(run);
      runs.back().count = std::min(end, run.first + run.count) - first;
      origins.push_back(&run);
    }
  }
  Workload workload = Costing(launch, survey, arch, nullptr, arch.clock_mhz).on_chip(runs, std::vector<Pace>(classes));
  workload.setup = 0;
  const double mhz = arch.clock_mhz;
  schedule.end = mhz * run_alone(workload, arch.chip, arch.sms, [&](const Stay& stay) {
                   const Bundle& bundle = stay.bundle;
                   const double each = mhz / static_cast<double>(bundle.count);
                   schedule.groups[stay.group].clusters.push_back(
                       {bundle.first, origins[bundle.run], bundle.count, bundle.stride, mhz * stay.interval.start,
                        each * (stay.interval.end - stay.interval.start),
                        each * (stay.waited[Bound::other_blocks] + stay.waited[Bound::retries])});
                 });
  std::erase_if(schedule.groups, [](const SmGroup& group) { return group.clusters.empty(); });
  for (SmGroup& group : schedule.groups) std::ranges::sort(group.clusters, {}, &DealtCluster::index);
  find_competitors(schedule);
  return schedule;
}

}  // namespace smsp::grid
