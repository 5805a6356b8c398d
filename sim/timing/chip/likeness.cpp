#include "timing/chip/likeness.hpp"

#include <algorithm>
#include <cmath>

#include "support/ratio.hpp"

namespace smsp::grid {
namespace {

/// Even so, a cluster is never taken for one that is over e times as long.
constexpr double kCoarsest = 1;

/// The first cluster after this one that is in another stretch, or has touches where this one has none.
std::uint64_t end_of_gap(const Survey& survey, std::uint64_t cluster) {
  const Stretch& stretch = survey.stretches[survey.stretch_of(cluster)];
  return survey.depth == 1 ? stretch.tail : stretch.end;
}

}  // namespace

Likeness::Way Likeness::way_of(const Work& work) const {
  const auto level = [&](std::int64_t amount) { return static_cast<int>(std::log1p(amount) / coarseness_); };
  return {level(work.instructions), level(work.serial_cycles), level(work.tensor_cycles), level(work.narrow_cycles)};
}

Work Likeness::work_at(std::uint64_t cluster) const {
  return census_ ? std::ranges::upper_bound(*census_, cluster, {}, &CountedRun::first)[-1].work : Work{};
}

Likeness::Samples Likeness::samples_by_way(const Survey& survey) const {
  Samples samples;
  for (const ClusterRecord& sample : survey.samples) samples[way_of(work_at(sample.index))].push_back(&sample);
  for (auto& [way, records] : samples) std::ranges::stable_sort(records, {}, &ClusterRecord::index);
  return samples;
}

std::vector<std::uint64_t> Likeness::clusters_to_sample(const Survey& survey, std::size_t most) {
  if (!census_) return {};
  for (;; coarseness_ *= 2) {
    Samples known = samples_by_way(survey);
    std::vector<std::uint64_t> clusters;
    for (const CountedRun& run : *census_) {
      if (known.try_emplace(way_of(run.work)).second) clusters.push_back(run.first);
    }
    if (clusters.size() <= most || 2 * coarseness_ > kCoarsest) return clusters;
  }
}

void Likeness::add_runs(const CountedRun& counted, const Survey& survey, const Samples& samples,
                        std::vector<ClusterRun>& runs) const {
  for (std::uint64_t first = counted.first, end = 0; first < counted.first + counted.count; first = end) {
    const std::uint32_t stretch = survey.stretch_of(first);
    if (const ClusterRecord* own = survey.touches_of(first); own != nullptr && survey.depth == 1) {
      runs.push_back({.first = first, .record = own, .stretch = stretch});
      end = first + 1;
      continue;
    }
    // A sample's turn ends half way to the next.
    const std::vector<const ClusterRecord*>& alike = samples.at(way_of(counted.work));
    auto nearest = std::ranges::upper_bound(alike, first, {}, &ClusterRecord::index);
    const auto end_of_turn = [&](auto sample) {
      return sample + 1 == alike.end() ? survey.clusters : (sample[0]->index + sample[1]->index) / 2 + 1;
    };
    if (nearest != alike.begin() && first < end_of_turn(nearest - 1)) --nearest;
    end = std::min({counted.first + counted.count, end_of_gap(survey, first), end_of_turn(nearest)});
    const double scale = census_ ? ratio(counted.work.instructions, work_at((*nearest)->index).instructions) : 1;
    runs.push_back({first, end - first, *nearest, scale, stretch});
  }
}

std::vector<ClusterRun> Likeness::runs_of(const Survey& survey) const {
  const Samples samples = samples_by_way(survey);
  const std::vector<CountedRun> uncounted = {{0, survey.clusters}};
  std::vector<ClusterRun> runs;
  for (const CountedRun& counted : census_ ? *census_ : uncounted) add_runs(counted, survey, samples, runs);
  return runs;
}

}  // namespace smsp::grid
