#include "timing/chip/sm_run.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace smsp::grid {
namespace {

/// The warp instructions that are worth simulating on one SM. Blocks that differ need more of them for their mean.
constexpr double kInstructionsForEvenBlocks = 300'000;
constexpr double kInstructionsForUnevenBlocks = 1'500'000;
/// The first wave starts all at once, so a pace needs at least this many more.
constexpr std::size_t kLeastSteadyWaves = 2;

double instructions_of(const DealtCluster& cluster) {
  return static_cast<double>(cluster.work->heaviest_block.instructions);
}

/// Indices among the group's clusters: all, or whole waves fewer, evenly from the first to the last.
std::vector<std::size_t> choose_clusters(const Grid& grid, const SmGroup& group) {
  const std::size_t all = group.clusters.size();
  const std::size_t wave = grid.schedule.blocks_at_once;
  double instructions = 0;
  for (const DealtCluster& cluster : group.clusters)
    instructions += instructions_of(cluster) * grid.schedule.cluster_size;
  const auto [least, most] = std::ranges::minmax(group.clusters, {}, instructions_of);
  const bool even = instructions_of(most) < 1.5 * instructions_of(least);
  const double affordable =
      (even ? kInstructionsForEvenBlocks : kInstructionsForUnevenBlocks) / instructions * static_cast<double>(all);
  const auto wanted = static_cast<std::size_t>(
      std::min(std::max<double>(affordable, (kLeastSteadyWaves + 1) * wave + 1), static_cast<double>(all)));
  const std::size_t count = grid.simulates_every_block ? all : all - (all - wanted) / wave * wave;
  std::vector<std::size_t> chosen(count);
  for (std::size_t n = 1; n < count; ++n) chosen[n] = n * (all - 1) / (count - 1);
  return chosen;
}

/// Short blocks sweep through memory together, so a page of device memory gets all of its writes at once. Long blocks
/// each write a part of a wide range at their own pace, and every page has to be opened several times, if reads
/// close it in between.
float write_cost_of(const Grid& grid, const Traffic& traffic, const Arch& arch) {
  const double resident =
      std::min(static_cast<double>(grid.clusters_at_once()) / static_cast<double>(grid.survey.clusters), 1.0);
  const double range = grid.requests.stored_sectors * exec::kSectorBytes * resident;
  const double scattered = std::min(range / arch.chip.scattered_write_bytes, 1.0);
  const double interrupted = std::min(traffic.device_read_bytes / std::max(traffic.device_write_bytes, 1.0), 1.0);
  return static_cast<float>(std::lerp(1.0, arch.chip.scattered_write_percent / 100.0, scattered * interrupted));
}

PreparedKernel job_of(const Grid& grid, const SmGroup& group, std::span<const std::size_t> chosen,
                      const SmSetting& setting) {
  const Traffic& traffic = setting.conditions.traffic;
  Surroundings surroundings{.l2 = traffic.by_instruction,
                            .write_backs_per_store = traffic.write_backs_per_store,
                            .write_backs_per_miss = traffic.write_backs_per_miss,
                            .write_cost = write_cost_of(grid, traffic, setting.arch),
                            .busy_sms = grid.schedule.busy_sms(),
                            .clock_share = setting.clock_share};
  const std::vector<float> competitors = grid.schedule.competitors(group);
  std::vector<Assignment> assignments;
  for (const std::size_t index : chosen) {
    const DealtCluster& cluster = group.clusters[index];
    assignments.push_back({cluster.index, cluster.work->index == cluster.index ? &cluster.work->tickets : nullptr});
    surroundings.competitors.push_back(competitors[index]);
  }
  PreparedKernel prepared = job_for(grid.launch, std::move(assignments), setting.options);
  prepared.job.ops = setting.ops;
  prepared.job.surroundings = std::move(surroundings);
  prepared.job.cold_code = setting.conditions.cold_code;
  prepared.job.traced = setting.traced;
  if (setting.change) setting.change(prepared.job);
  return prepared;
}

/// Cycles for each unit of the schedule's rough time, over whole waves after the first. A block is admitted when the
/// one a wave before it ends.
double steady_pace(const SmGroup& group, std::span<const std::size_t> chosen, std::span<const Cycle> admitted,
                   std::size_t wave) {
  const std::size_t last = chosen.size() - 1;
  const std::size_t first = last - (last - wave) / wave * wave;
  double rough = 0;
  // The rough durations of the first wave leave its neighbours out, so later clusters stand in for it.
  for (std::size_t n = first + 1; n <= last; ++n)
    rough += group.clusters[chosen[n >= 2 * wave ? n - wave : n]].duration;
  return static_cast<double>(admitted[last] - admitted[first]) / rough;
}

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

double blocks_of(const SmGroup& group) {
  double blocks = 0;
  for (const DealtCluster& cluster : group.clusters) blocks += cluster.weight;
  return blocks;
}

}  // namespace

PreparedKernel whole_job(const Grid& grid, const SmGroup& group, const SmSetting& setting) {
  std::vector<std::size_t> all;
  for (std::size_t index = 0; index < group.clusters.size(); ++index) {
    all.insert(all.end(), std::llround(group.clusters[index].weight), index);
  }
  return job_of(grid, group, all, setting);
}

SmRun run_group(const Grid& grid, const SmGroup& group, const SmSetting& setting) {
  const std::vector<std::size_t> chosen = choose_clusters(grid, group);
  PreparedKernel prepared = job_of(grid, group, chosen, setting);
  std::vector<Cycle> admitted(chosen.size());
  prepared.job.admitted = [&](std::uint64_t block, Cycle now) { admitted[block] = now; };
  SmRun result{.blocks = static_cast<std::uint64_t>(std::llround(blocks_of(group))),
               .group = &group,
               .clock_share = setting.clock_share};
  try {
    result.counts = result.simulated = run(setting.arch, {&prepared.job, 1}, setting.options);
  } catch (RunStopped& stop) {
    for (RunStopped::Position& at : stop.warps) {
      at.warp.block = grid.launch->shape().block_of(group.clusters[chosen[at.warp.block]].index, 0);
    }
    stop.guesses = prepared.guesses();
    throw;
  }
  result.guesses = prepared.guesses();
  const std::size_t wave = grid.schedule.blocks_at_once;
  if (result.blocks == chosen.size()) return result;

  double instructions = 0;
  double simulated_instructions = 0;
  double rough_rest = 0;
  const auto rough_time = [&](std::size_t index) {
    return group.clusters[index < wave && index + wave < group.clusters.size() ? index + wave : index].duration;
  };
  for (std::size_t index = 0; index < group.clusters.size(); ++index) {
    instructions += group.clusters[index].weight * instructions_of(group.clusters[index]);
    rough_rest += group.clusters[index].weight * rough_time(index);
  }
  for (const std::size_t index : chosen) {
    simulated_instructions += instructions_of(group.clusters[index]);
    rough_rest -= rough_time(index);
  }
  const auto cycles = static_cast<double>(result.simulated.cycles);
  const double by_instructions = instructions / simulated_instructions;
  const double by_cycles =
      chosen.size() > 2 * wave ? 1 + steady_pace(group, chosen, admitted, wave) * rough_rest / cycles : by_instructions;
  result.counts = extended(result.simulated, by_instructions, by_cycles);
  return result;
}

}  // namespace smsp::grid
