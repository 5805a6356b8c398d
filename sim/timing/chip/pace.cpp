#include "timing/chip/pace.hpp"

#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>

#include "support/ratio.hpp"
#include "timing/chip/simulation.hpp"

namespace smsp::grid {
namespace {

/// Neighbours that cost the same become one run, which the simulation deals in bundles.
std::vector<ClusterRun> runs_of(const PaceSample& sample) {
  std::vector<ClusterRun> runs;
  for (const DealtCluster& cluster : sample.clusters) {
    const auto cost_of = [](const ClusterRun& run) {
      const ClusterRecord& record = *run.record;
      return std::tie(run.scale, record.heaviest_block, record.serial_time, record.conflicts);
    };
    if (runs.empty() || cost_of(runs.back()) != cost_of(*cluster.run)) {
      runs.push_back({.count = 0, .record = cluster.run->record, .scale = cluster.run->scale});
    }
    runs.back().count += cluster.weight;
  }
  return runs;
}

double share_of(const Counts& counts, std::initializer_list<Stall> reasons) {
  double share = 0;
  for (const Stall reason : reasons) share += ratio(counts.stalls[static_cast<int>(reason)], counts.warp_cycles);
  return share;
}

double cycles_of_busiest_unit(const Counts& counts, const Arch& arch) {
  double cycles = ratio(counts.issue_cycles, arch.sub_partitions);
  for (std::size_t pipe = 0; pipe < counts.pipes.size(); ++pipe) {
    cycles = std::max(cycles, ratio(counts.pipes[pipe].busy_cycles * arch.pipes[pipe].shared_by, arch.sub_partitions));
  }
  return std::min(cycles, static_cast<double>(counts.cycles));
}

/// Warps that crowd a unit also get in each other's way at ports and pipes, so it loses cycles that no other block
/// could have had.
double cycles_closed_to_others(const Counts& counts, const Arch& arch) {
  constexpr double kMostWithLosses = 1.25;
  // A unit that was always busy would leave a block's time alone undetermined.
  constexpr double kFullest = 0.98;
  const double busy = cycles_of_busiest_unit(counts, arch);
  const double most = std::clamp(kFullest * static_cast<double>(counts.cycles), busy, kMostWithLosses * busy);
  return std::lerp(busy, most,
                   share_of(counts, {Stall::not_selected, Stall::math_pipe_throttle, Stall::dispatch_stall}));
}

/// L2 answers all SMs about equally soon, so mostly the waits for device memory count. And once that is nearly full, an
/// SM that lags behind gets the bandwidth which the others leave.
double unevenness_of_waits(const SmRun& run, const SmSetting& setting) {
  // Reads reach about this share of the peak rate.
  constexpr double kFullLoad = 0.95;
  constexpr double kHeadroom = 0.15;
  const OuterMemorySystem& outer = setting.arch.memory.outer;
  const Traffic& traffic = setting.conditions.traffic;
  const double device_bytes = traffic.device_read_bytes + traffic.device_write_bytes;
  const double missed = std::min(ratio(device_bytes, traffic.answered_bytes + traffic.stored_bytes), 1.0);
  const double for_device =
      ratio(missed * outer.device_latency, std::lerp(outer.l2_latency, outer.device_latency, missed));
  const double load = ratio(device_bytes * setting.clock_share / outer.device_bytes, run.counts.cycles);
  return std::sqrt(std::lerp(setting.arch.chip.spread_in_l2_percent / 100.0, 1.0, for_device)) *
         std::clamp((kFullLoad - load) / kHeadroom, 0.0, 1.0);
}

/// Blocks that share an SM and wait for memory are not served evenly, so the SMs of a real GPU drift apart as in a
/// random walk.
double drain_cycles_of(const PaceSample& sample, const SmRun& run, const SmSetting& setting) {
  const std::uint64_t at_once = std::min<std::uint64_t>(sample.at_once, run.blocks);
  if (at_once == 1) return 0;
  const double block_cycles = static_cast<double>(run.counts.cycles) * ratio(at_once, run.blocks);
  return setting.arch.chip.block_spread * unevenness_of_waits(run, setting) *
         std::sqrt(block_cycles * share_of(run.counts, {Stall::long_scoreboard, Stall::lg_throttle}));
}

}  // namespace

Pace pace_of(const Grid& grid, const PaceSample& sample, const SmRun& run, const SmSetting& setting) {
  const Arch& arch = setting.arch;
  const std::vector<ClusterRun> runs = runs_of(sample);
  double rough_busy = 0;
  for (const ClusterRun& each : runs) {
    rough_busy += static_cast<double>(each.count) * rough_cost_of(each, grid.schedule.cluster_size, arch).busy;
  }
  Pace pace{.busy = cycles_closed_to_others(run.counts, arch) / rough_busy,
            .memory = 0,
            .drain_cycles = drain_cycles_of(sample, run, setting)};

  // The one SM gets the dispatcher's attention as often as each does in the whole launch. Times are in cycles.
  const Costing costing(*grid.launch, grid.survey, arch, nullptr, 1);
  const auto cycles = static_cast<double>(run.counts.cycles);
  const auto excess = [&](double log_factor) {
    pace.serial = std::exp(log_factor);
    Workload workload = costing.on_sms(runs, {&pace, 1});
    workload.blocks_at_once = sample.at_once;
    workload.dispatch_interval *= static_cast<double>(grid.schedule.groups.size());
    return run_alone(workload, arch.chip, workload.cluster_size) / cycles - 1;
  };

  // A run that waited for the dispatcher shows only that its blocks were quick enough.
  constexpr double kBoundByDispatcher = 0.98;
  const double dispatching =
      static_cast<double>(run.blocks) * grid.schedule.busy_sms() * arch.front.launch.block_tenths / 10;
  if (dispatching > kBoundByDispatcher * cycles && std::abs(excess(0)) < 1 - kBoundByDispatcher) return pace;

  constexpr double kWidestLogFactor = 12;
  const double at_most = excess(kWidestLogFactor);
  if (at_most <= 0) return pace;
  const double at_least = excess(-kWidestLogFactor);
  if (at_least >= 0) return pace;
  std::uintmax_t most_tries = 40;
  const auto log_excess = [&](double log_factor) { return std::log1p(excess(log_factor)); };
  const auto [low, high] = boost::math::tools::toms748_solve(
      log_excess, -kWidestLogFactor, kWidestLogFactor, std::log1p(at_least), std::log1p(at_most),
      [&](double a, double b) { return b - a < 0.1 / cycles; }, most_tries);
  pace.serial = std::exp(std::midpoint(low, high));
  return pace;
}

}  // namespace smsp::grid
