#include "timing/chip/prediction.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "support/parallel.hpp"
#include "timing/chip/clock.hpp"
#include "timing/lowering/lowering.hpp"

namespace smsp::grid {
namespace {

/// SMs whose rough loads are closer than this are told apart by those alone.
constexpr double kDistinctLoads = 1.08;
/// A smaller effect is not worth another run.
constexpr double kNotable = 0.01;

/// The busiest, the median and the least busy one, as far as they differ; or all.
std::vector<const SmGroup*> groups_to_simulate(const Grid& grid) {
  std::vector<const SmGroup*> groups;
  for (const SmGroup& group : grid.schedule.groups) groups.push_back(&group);
  std::ranges::stable_sort(groups, std::greater<>(), &SmGroup::load);
  if (grid.simulates_every_block) return groups;
  std::vector<const SmGroup*> chosen = {groups.front()};
  for (const SmGroup* group : {groups[groups.size() / 2], groups[groups.size() * 9 / 10]}) {
    if (group->load * kDistinctLoads < chosen.back()->load) chosen.push_back(group);
  }
  return chosen;
}

/// Each SM that was not simulated lies on the line between the two simulated ones that its load lies between.
double mean_active_cycles(const Grid& grid, std::span<const SmGroup* const> simulated, std::span<const SmRun> runs,
                          int sms) {
  double sum = 0;
  for (const SmGroup& group : grid.schedule.groups) {
    std::size_t upper = std::ranges::find(simulated, &group) - simulated.begin();
    if (upper == simulated.size()) {
      for (upper = 0; upper + 1 < simulated.size() && simulated[upper + 1]->load >= group.load;) ++upper;
    }
    const bool has_lower = upper + 1 < simulated.size();
    const double lower_load = has_lower ? simulated[upper + 1]->load : 0;
    const double lower_cycles = has_lower ? static_cast<double>(runs[upper + 1].counts.cycles) : 0;
    const double along =
        group.load == simulated[upper]->load ? 1 : (group.load - lower_load) / (simulated[upper]->load - lower_load);
    sum += std::lerp(lower_cycles, static_cast<double>(runs[upper].counts.cycles), along);
  }
  return sum * grid.schedule.cluster_size / sms;
}

/// The cycles that the chip's rates allow at best. The SMs' shares of them are estimates, and this is not.
double least_cycles(const Traffic& traffic, const Arch& arch, double clock_share) {
  return (traffic.device_read_bytes + traffic.device_write_bytes) * clock_share / arch.memory.outer.device_bytes;
}

/// The cycles that the busiest slice of L2 needs for atomics and reductions, such as those on a single counter.
double hot_spot_cycles(const Survey& survey, const Arch& arch) {
  const bool is_whole = survey.head == survey.clusters && survey.depth == 1;
  const std::vector<ClusterRecord>& records = is_whole || survey.samples.empty() ? survey.with_touches : survey.samples;
  std::unordered_map<std::uint64_t, double> cycles_by_slice;
  double most = 0;
  for (const ClusterRecord& record : records) {
    for (const Updates& updates : record.updates) {
      const double cycles = static_cast<double>(updates.lines) * arch.chip.update_cycles +
                            (static_cast<double>(updates.floats) * arch.chip.update_float_tenths +
                             static_cast<double>(updates.integers) * arch.chip.update_integer_tenths) /
                                10;
      // A slice that only one sampled cluster uses is its own, and says nothing about the clusters around it.
      const auto [sum, is_first] = cycles_by_slice.try_emplace(updates.slice, cycles);
      if (!is_first) most = std::max(most, sum->second += cycles);
    }
  }
  return most * static_cast<double>(survey.clusters) / static_cast<double>(records.size());
}

class Predictor {
 public:
  Predictor(const Grid& grid, const Conditions& conditions, const Arch& arch, const RunOptions& options)
      : grid_(grid),
        arch_(arch),
        observer_(options.observer),
        ops_(lower(grid.launch->kernel().program, arch)),
        setting_{arch, ops_, conditions, options},
        groups_(groups_to_simulate(grid)),
        runs_(groups_.size()) {
    setting_.options.observer = nullptr;
  }

  Prediction predict() {
    // The clock follows from the load, which needs a run. The first takes the tensor pipes to be nearly always busy.
    const double tensor_cycles =
        static_cast<double>(grid_.total_work().tensor_cycles) / arch_.sub_partitions / grid_.schedule.busy_sms();
    const double fewest_cycles = std::max(
        {arch_.chip.droop.first_guess_percent / 100.0 * tensor_cycles, least_cycles(traffic(), arch_, 1), 1.0});
    setting_.clock_share = clock_for(fewest_cycles) / arch_.clock_mhz;
    run_groups();
    const double mhz = clock_for(static_cast<double>(last_run().counts.cycles));

    Prediction prediction{.clock_mhz = mhz};
    const double cycles = traced_cycles() + ragged_end();
    const double floor =
        std::max(least_cycles(traffic(), arch_, mhz / arch_.clock_mhz), hot_spot_cycles(grid_.survey, arch_));
    const double last_start = grid_.schedule.busy_sms() * arch_.front.launch.block_tenths / 10.0;
    prediction.active_cycles = mean_active_cycles(grid_, groups_, runs_, arch_.sms) *
                               std::max(1.0, floor / static_cast<double>(last_run().counts.cycles));
    prediction.elapsed_cycles = std::max(cycles, floor) + last_start + arch_.chip.launch_nanoseconds * mhz / 1000;
    prediction.microseconds = prediction.elapsed_cycles / mhz;
    if (observer_ != nullptr && groups_.size() > 1) observe(*groups_[&last_run() - runs_.data()]);
    std::vector<exec::Assumption> guesses;
    for (const SmRun& run : runs_) guesses.insert(guesses.end(), run.guesses.begin(), run.guesses.end());
    prediction.guesses = all_guesses(grid_, guesses);
    prediction.last_sm = last_run();
    prediction.simulated_sms = static_cast<int>(groups_.size()) * grid_.schedule.cluster_size;
    return prediction;
  }

 private:
  [[nodiscard]] const Traffic& traffic() const { return setting_.conditions.traffic; }
  [[nodiscard]] const SmRun& last_run() const {
    return *std::ranges::max_element(runs_, {}, [](const SmRun& run) { return run.counts.cycles; });
  }

  [[nodiscard]] double clock_for(double cycles) const {
    return clock_mhz_of(grid_, setting_.conditions, cycles, arch_);
  }

  void run_groups() {
    const SmGroup& busiest = *groups_.front();
    const double waves = static_cast<double>(busiest.clusters.size()) / grid_.schedule.blocks_at_once;
    const bool tracing_matters =
        waves > 1 && arch_.front.launch.traced_turnaround * (waves - 1) > kNotable * busiest.load / 4;
    for_each_index(groups_.size() + (tracing_matters ? 1 : 0), [&](std::size_t index) {
      SmSetting setting = setting_;
      setting.traced = index == groups_.size();
      if (groups_.size() == 1 && !setting.traced) setting.options.observer = observer_;
      if (setting.traced) {
        traced_ = run_group(grid_, busiest, setting).counts.cycles;
      } else {
        runs_[index] = run_group(grid_, *groups_[index], setting);
      }
    });
  }

  /// A profiler that times a launch delays each of its blocks a little, and one that counts its cycles does not.
  [[nodiscard]] double traced_cycles() const {
    const auto untraced = static_cast<double>(last_run().counts.cycles);
    return traced_ ? untraced * static_cast<double>(*traced_) / static_cast<double>(runs_.front().counts.cycles)
                   : untraced;
  }

  /// Blocks that share an SM and wait for memory are not served evenly, so the SMs of a real GPU drift apart as in a
  /// random walk. Returns what that adds to the differences which the runs have shown.
  [[nodiscard]] double ragged_end() const {
    const SmRun& run = runs_.front();
    const std::uint64_t at_once = std::min<std::uint64_t>(grid_.schedule.blocks_at_once, run.blocks);
    if (at_once == 1) return 0;
    const auto share_of = [&](Stall reason) {
      return static_cast<double>(run.counts.stalls[static_cast<int>(reason)]) /
             static_cast<double>(run.counts.warp_cycles);
    };
    const double block_cycles =
        static_cast<double>(run.counts.cycles) * static_cast<double>(at_once) / static_cast<double>(run.blocks);
    const double waiting = block_cycles * (share_of(Stall::long_scoreboard) + share_of(Stall::lg_throttle));
    const double spread = arch_.chip.block_spread * std::sqrt(waiting);
    return std::max(spread - static_cast<double>(last_run().counts.cycles - run.counts.cycles), 0.0);
  }

  void observe(const SmGroup& group) const {
    SmSetting setting = setting_;
    setting.options.observer = observer_;
    run_group(grid_, group, setting);
  }

  const Grid& grid_;
  const Arch& arch_;
  Observer* observer_;
  std::vector<Op> ops_;
  SmSetting setting_;
  std::vector<const SmGroup*> groups_;  ///< by falling load
  std::vector<SmRun> runs_;
  std::optional<Cycle> traced_;  ///< the cycles of the first of them under a profiler
};

}  // namespace

Prediction predict(const Grid& grid, const Conditions& conditions, const Arch& arch, const RunOptions& options) {
  return Predictor(grid, conditions, arch, options).predict();
}

const SmGroup& busiest_group(const Grid& grid) {
  return *std::ranges::max_element(grid.schedule.groups, {}, &SmGroup::load);
}

std::vector<exec::Assumption> all_guesses(const Grid& grid, std::span<const exec::Assumption> of_run) {
  exec::Assumptions all = grid.survey.assumptions;
  for (const exec::Assumption& assumption : of_run) all.note(assumption.instruction, assumption.what);
  return all.list(grid.launch->kernel().program);
}

}  // namespace smsp::grid
