#include "timing/chip/sm_run.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "exec/launch/thinned_path.hpp"
#include "support/ratio.hpp"
#include "timing/chip/busy_sm.hpp"
#include "timing/chip/costs.hpp"
#include "timing/lowering/launch_job.hpp"

namespace smsp::grid {
namespace {

/// The warp instructions that are worth simulating on one SM. Blocks that differ need more of them for their mean.
constexpr double kInstructionsForEvenBlocks = 300'000;
constexpr double kInstructionsForUnevenBlocks = 1'500'000;
/// The first wave starts all at once, so a pace needs at least this many more.
constexpr std::size_t kLeastSteadyWaves = 2;
/// A run that would cost more than this is thinned, to about a quarter of it. A sector costs as much as an instruction.
constexpr double kDearestRun = 8e6;
/// A loop that the model can skip exactly shows that within so many instructions.
constexpr std::uint64_t kInstructionsToFindSteadyState = 300'000;

double instructions_of(const DealtCluster& cluster) { return cluster.run->instructions_of_block(); }

/// All of the sample, or whole waves fewer, evenly from the first to the last.
std::vector<DealtCluster> choose_clusters(const Grid& grid, const PaceSample& sample) {
  const std::size_t all = sample.clusters.size();
  const std::size_t wave = sample.at_once;
  double instructions = 0;
  for (const DealtCluster& cluster : sample.clusters)
    instructions += instructions_of(cluster) * grid.schedule.cluster_size;
  const auto [least, most] = std::ranges::minmax(sample.clusters, {}, instructions_of);
  const bool even = instructions_of(most) < 1.5 * instructions_of(least);
  const double affordable =
      (even ? kInstructionsForEvenBlocks : kInstructionsForUnevenBlocks) / instructions * static_cast<double>(all);
  const auto wanted = static_cast<std::size_t>(
      std::min(std::max<double>(affordable, (kLeastSteadyWaves + 1) * wave + 1), static_cast<double>(all)));
  const std::size_t count = grid.simulates_every_block ? all : all - (all - wanted) / wave * wave;
  std::vector<DealtCluster> chosen = {sample.clusters.front()};
  for (std::size_t n = 1; n < count; ++n) chosen.push_back(sample.clusters[n * (all - 1) / (count - 1)]);
  for (DealtCluster& cluster : chosen) cluster.weight = 1;
  return chosen;
}

/// Short blocks sweep through memory together, so a page of device memory gets all of its writes at once. With no reads
/// in between, those cost no more than reads do. Long blocks each write a part of a wide range at their own pace, and
/// every page has to be opened several times, more so if reads close it in between.
float write_cost_of(const Grid& grid, const Traffic& traffic, const Arch& arch) {
  const double resident =
      std::min(static_cast<double>(grid.clusters_at_once) / static_cast<double>(grid.survey.clusters), 1.0);
  double stored_sectors = 0;
  for (const Requests& requests : grid.requests) stored_sectors += requests.stored_sectors;
  const double range = stored_sectors * exec::kSectorBytes * resident;
  const double scattered = std::min(range / arch.chip.scattered_write_bytes, 1.0);
  const double interrupted = std::min(traffic.device_read_bytes / std::max(traffic.device_write_bytes, 1.0), 1.0);
  const double disturbed = std::min(2 * interrupted + scattered, 1.0);
  return static_cast<float>(std::lerp(100.0 / arch.memory.outer.device_write_percent, 1.0, disturbed) *
                            std::lerp(1.0, arch.chip.scattered_write_percent / 100.0, scattered * interrupted));
}

PreparedKernel job_of(const Grid& grid, std::span<const DealtCluster> clusters, const SmSetting& setting) {
  const Traffic& traffic = setting.conditions.traffic.of_stretch(clusters.front().run->stretch);
  Surroundings surroundings{.l2 = traffic.by_instruction,
                            .write_backs_per_store = traffic.write_backs_per_store,
                            .write_backs_per_miss = traffic.write_backs_per_miss,
                            .write_cost = write_cost_of(grid, traffic, setting.arch),
                            .busy_sms = grid.schedule.busy_sms(),
                            .clock_share = setting.clock_share};
  std::vector<Assignment> assignments;
  for (const DealtCluster& cluster : clusters) {
    // A cluster that was not executed has drawn no tickets, so the one that stands for it runs in its place.
    const ClusterRecord& record = *cluster.run->record;
    assignments.push_back(record.tickets.empty() ? Assignment{cluster.index}
                                                 : Assignment{record.index, &record.tickets});
    surroundings.competitors.push_back(cluster.competitors);
  }
  PreparedKernel prepared = job_for(grid.launch, std::move(assignments), setting.options);
  prepared.job.ops = setting.ops;
  prepared.job.surroundings = std::move(surroundings);
  prepared.job.cold_code = setting.conditions.cold_code;
  prepared.job.traced = setting.traced;
  return prepared;
}

/// Sums over some clusters, with their weights.
struct Totals {
  Totals(const Grid& grid, std::span<const DealtCluster> clusters, const Arch& arch) {
    for (const DealtCluster& cluster : clusters) {
      const RoughCost cost = rough_cost_of(*cluster.run, grid.schedule.cluster_size, arch);
      const auto weight = static_cast<double>(cluster.weight);
      blocks += cluster.weight;
      instructions += weight * instructions_of(cluster);
      sectors += weight * cluster.run->sectors();
      rough_cycles +=
          weight * soft_maximum(cost.serial, grid.schedule.blocks_at_once * std::max(cost.busy, cost.memory));
    }
  }

  std::uint64_t blocks = 0;
  double instructions = 0;
  double sectors = 0;
  double rough_cycles = 0;
};

class SampleRunner {
 public:
  SampleRunner(const Grid& grid, const PaceSample& sample, const SmSetting& setting)
      : grid_(grid),
        sample_(sample),
        setting_(setting),
        chosen_(choose_clusters(grid, sample)),
        of_chosen_(grid, chosen_, setting.arch),
        admitted_(chosen_.size()) {}

  SmRun run() && {
    const double cost = of_chosen_.instructions + of_chosen_.sectors;
    if (cost > kDearestRun && may_thin() && !has_steady_state()) {
      run_thinned(static_cast<std::uint64_t>(std::ceil(4 * cost / kDearestRun)));
    } else {
      result_.counts = result_.simulated = run_chosen(setting_.options, 1);
    }
    extend_to_sample();
    return std::move(result_);
  }

 private:
  Counts run_chosen(const RunOptions& options, std::uint64_t one_in) {
    PreparedKernel prepared = job_of(grid_, chosen_, setting_);
    Job& job = prepared.job;
    if (sample_.at_once < grid_.schedule.blocks_at_once) job.blocks_at_once = sample_.at_once;
    if (one_in > 1) {
      job.path = [whole = job.path, &plan = grid_.launch->timing_plan(), one_in](std::uint64_t block, int warp,
                                                                                 int rank) {
        return exec::thinned_path(whole(block, warp, rank), plan, one_in);
      };
    }
    if (setting_.change) setting_.change(job);
    job.admitted = [&](std::uint64_t block, Cycle now) { admitted_[block] = now; };
    try {
      Counts counts = smsp::run(setting_.arch, {&job, 1}, options);
      result_.guesses = prepared.guesses();
      return counts;
    } catch (RunStopped& stop) {
      for (RunStopped::Position& at : stop.warps)
        at.warp.block = grid_.launch->shape().block_of(chosen_[at.warp.block].index, 0);
      stop.guesses = prepared.guesses();
      throw;
    }
  }

  /// A block that was too long to execute may never end, and then the model has to say so.
  [[nodiscard]] bool may_thin() const {
    return setting_.options.fast_forward && !grid_.simulates_every_block && !grid_.launch->warps_interact() &&
           std::ranges::all_of(chosen_, [](const DealtCluster& cluster) { return cluster.run->record->whole; });
  }

  bool has_steady_state() {
    RunOptions brief = setting_.options;
    brief.observer = nullptr;
    brief.instruction_limit = kInstructionsToFindSteadyState;
    try {
      run_chosen(brief, 1);
      return true;
    } catch (const RunStopped&) {
      return false;
    }
  }

  /// Two runs, one twice as thin as the other, give the pace of the loops apart from all that is outside them.
  void run_thinned(std::uint64_t one_in) {
    RunOptions unobserved = setting_.options;
    unobserved.observer = nullptr;
    const Counts thinner = run_chosen(unobserved, 2 * one_in);
    const Counts& thin = result_.simulated = run_chosen(setting_.options, one_in);
    const auto instructions = static_cast<double>(thin.instructions);
    const double by_instructions = std::max(setting_.instruction_share * of_chosen_.instructions / instructions, 1.0);
    const double added = instructions - static_cast<double>(thinner.instructions);
    // Where both keep nearly the same, their difference would be noise.
    const double pace =
        added > instructions / 4 ? ratio(thin.cycles - thinner.cycles, added) : ratio(thin.cycles, instructions);
    const double by_cycles = 1 + ratio(pace * (by_instructions - 1) * instructions, thin.cycles);
    result_.counts = extended(thin, by_instructions, by_cycles);
    for (Cycle& cycle : admitted_) cycle = std::llround(static_cast<double>(cycle) * by_cycles);
  }

  /// Cycles for each rough one, over whole waves after the first. A block is admitted when the one a wave before it
  /// ends.
  [[nodiscard]] double steady_pace() const {
    const std::size_t wave = sample_.at_once;
    const std::size_t last = chosen_.size() - 1;
    const std::size_t first = last - (last - wave) / wave * wave;
    const Totals ended(grid_, std::span(chosen_).subspan(first + 1 - wave, last - first), setting_.arch);
    return static_cast<double>(admitted_[last] - admitted_[first]) / ended.rough_cycles;
  }

  void extend_to_sample() {
    const Totals all(grid_, sample_.clusters, setting_.arch);
    result_.blocks = all.blocks;
    if (all.blocks == chosen_.size()) return;
    const double by_instructions = all.instructions / of_chosen_.instructions;
    const double rest = (all.rough_cycles - of_chosen_.rough_cycles) / static_cast<double>(result_.counts.cycles);
    const bool has_steady_waves = std::cmp_greater(chosen_.size(), 2 * sample_.at_once);
    result_.counts =
        extended(result_.counts, by_instructions, has_steady_waves ? 1 + steady_pace() * rest : by_instructions);
  }

  const Grid& grid_;
  const PaceSample& sample_;
  const SmSetting& setting_;
  std::vector<DealtCluster> chosen_;
  Totals of_chosen_;
  std::vector<Cycle> admitted_;  ///< when each of them was
  SmRun result_;
};

}  // namespace

/// Time in a state grows with the cycles, and all else with the instructions.
Counts extended(const Counts& simulated, double by_instructions, double by_cycles) {
  const auto scaled = [](double factor) {
    return [factor](std::uint64_t own, std::uint64_t /*other*/) {
      return static_cast<std::uint64_t>(std::min(std::round(static_cast<double>(own) * factor), 0x1p62));
    };
  };
  Counts counts = simulated;
  combine_tallies(counts, simulated, scaled(by_instructions));
  const std::uint64_t issuing = counts.stalls[static_cast<int>(Stall::selected)];
  for (std::size_t reason = 0; reason < counts.stalls.size(); ++reason)
    counts.stalls[reason] = scaled(by_cycles)(simulated.stalls[reason], 0);
  counts.stalls[static_cast<int>(Stall::selected)] = issuing;
  counts.warp_cycles = std::accumulate(counts.stalls.begin(), counts.stalls.end(), std::uint64_t{0});
  counts.jobs.front().cycles = counts.cycles = static_cast<Cycle>(scaled(by_cycles)(simulated.cycles, 0));
  return counts;
}

PreparedKernel job_of_busiest_sm(const Grid& grid, const SmSetting& setting) {
  const auto load_of = [&](const SmGroup& group) { return Totals(grid, group.clusters, setting.arch).rough_cycles; };
  const SmGroup& busiest = *std::ranges::max_element(grid.schedule.groups, {}, load_of);
  return job_of(grid, sample_of(busiest.clusters, grid.schedule, true).clusters, setting);
}

SmRun run_sample(const Grid& grid, const PaceSample& sample, const SmSetting& setting) {
  return SampleRunner(grid, sample, setting).run();
}

}  // namespace smsp::grid
