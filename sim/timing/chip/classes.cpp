#include "timing/chip/classes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "timing/chip/busy_sm.hpp"
#include "timing/chip/costs.hpp"

namespace smsp::grid {
namespace {

// Within a class, the longest block is at most so many times the shortest, and the mixes differ by at most so much.
constexpr double kRangeOfLengths = 2.5;
constexpr double kRangeOfMixes = 1.5;
constexpr std::size_t kMostClasses = 32;
/// Clusters this close are one run.
constexpr double kSameCost = 0.01;

/// What a cluster is like, in logarithms.
struct Character {
  double length = 0;
  std::array<double, 3> mix{};
  std::uint32_t stretch = 0;

  /// Up to 1 within a class.
  [[nodiscard]] double distance_to(const Character& other) const {
    double distance = std::abs(length - other.length) / std::log(kRangeOfLengths);
    for (std::size_t part = 0; part < mix.size(); ++part) {
      distance = std::max(distance, std::abs(mix[part] - other.mix[part]) / std::log(kRangeOfMixes));
    }
    return stretch == other.stretch ? distance : distance + 2;
  }
};

Character character_of(const ClusterRun& run, int cluster_size, const Arch& arch) {
  const RoughCost cost = rough_cost_of(run, cluster_size, arch);
  const double length = soft_maximum(cost.serial, cost.busy);
  // A part that is small beside the block's length sets no class apart.
  const auto share = [&](double cycles) { return std::log(cycles / length + 0.01); };
  return {std::log(length),
          {share(cost.busy), share(cost.memory), share(run.instructions_of_block() / arch.sub_partitions)},
          run.stretch};
}

/// All that a workload takes from it.
std::array<double, 10> amounts_of(const ClusterRun& run, int cluster_size, const Arch& arch) {
  const RoughCost cost = rough_cost_of(run, cluster_size, arch);
  const ClusterRecord& record = *run.record;
  return {cost.serial,
          cost.busy,
          cost.memory,
          run.scale * record.meetings.passes.cycles(arch.chip),
          run.scale * record.meetings.successes,
          run.scale * static_cast<double>(record.host_read_sectors),
          run.scale * static_cast<double>(record.host_stored_sectors),
          run.scale * static_cast<double>(record.swaps),
          record.timed_wait.cycles,
          record.timed_wait.nanoseconds};
}

}  // namespace

std::uint32_t sort_into_classes(Survey& survey, int cluster_size, const Arch& arch) {
  std::vector<std::pair<Character, ClusterRun*>> runs;
  runs.reserve(survey.runs.size());
  for (ClusterRun& run : survey.runs) runs.emplace_back(character_of(run, cluster_size, arch), &run);
  std::ranges::stable_sort(runs, std::greater<>(), [](const auto& each) { return each.first.length; });
  std::vector<Character> founders;
  for (const auto& [character, run] : runs) {
    const auto distance = [&own = character](const Character& founder) { return founder.distance_to(own); };
    auto founder = std::ranges::find_if(founders, [&](const Character& each) { return distance(each) <= 1; });
    if (founder == founders.end()) {
      founder = founders.size() < kMostClasses ? founders.insert(founder, character)
                                               : std::ranges::min_element(founders, {}, distance);
    }
    run->block_class = founder - founders.begin();
  }
  return founders.size();
}

std::vector<ClusterRun> joined_runs(const Survey& survey, int cluster_size, const Arch& arch) {
  const auto is_close = [](double a, double b) { return std::abs(a - b) <= kSameCost * a; };
  std::vector<ClusterRun> joined;
  std::array<double, 10> of_first{};
  for (const ClusterRun& run : survey.runs) {
    const std::array<double, 10> amounts = amounts_of(run, cluster_size, arch);
    if (joined.empty() || joined.back().block_class != run.block_class || joined.back().stretch != run.stretch ||
        joined.back().record->meetings.marks != run.record->meetings.marks ||
        !std::ranges::equal(of_first, amounts, is_close)) {
      joined.push_back(run);
      of_first = amounts;
      continue;
    }
    ClusterRun& last = joined.back();
    last.count += run.count;
    const double part = static_cast<double>(run.count) / static_cast<double>(last.count);
    last.scale *= std::lerp(1.0, run.instructions_of_block() / last.instructions_of_block(), part);
  }
  return joined;
}

}  // namespace smsp::grid
