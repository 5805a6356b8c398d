#include "study/diagnosis/what_if.hpp"

#include <algorithm>

#include "exec/launch/deadlock.hpp"
#include "support/log.hpp"
#include "support/parallel.hpp"
#include "support/ratio.hpp"
#include "timing/chip/costs.hpp"
#include "timing/chip/simulation.hpp"

namespace smsp {

std::vector<UnfinishedWhatIf> run_what_ifs(std::span<const WhatIfRun> runs) {
  std::vector<UnfinishedWhatIf> unfinished(runs.size());
  for_each_index(runs.size(), [&](std::size_t index) {
    try {
      runs[index].run();
    } catch (const RunStopped& stop) {
      unfinished[index] = {runs[index].name, stop.cause};
    } catch (const exec::Deadlock&) {
      unfinished[index] = {runs[index].name, exec::Deadlock::kCause};
    }
  });
  std::erase_if(unfinished, [](const UnfinishedWhatIf& each) { return each.cause.empty(); });
  return unfinished;
}

LaunchWhatIf::LaunchWhatIf(const Scenario& scenario, const Outcome& outcome)
    : scenario_(scenario), subject_(scenario.subjects.front()), outcome_(outcome) {}

double LaunchWhatIf::speedup_of(const Arch& arch, const RunOptions& options, grid::Variation variation) const {
  variation.only_duration = true;
  return ratio(outcome_.microseconds,
               grid::predict(*subject_.grid, subject_.conditions, arch, options, variation).microseconds);
}

double LaunchWhatIf::speedup_on(const Arch& arch) const { return speedup_of(arch, scenario_.options, {}); }

double LaunchWhatIf::speedup_with(const grid::Variation& variation) const {
  return speedup_of(scenario_.arch, scenario_.options, variation);
}

double LaunchWhatIf::speedup_in_phase(std::uint64_t phase) const {
  RunOptions options = scenario_.options;
  options.phase = phase;
  return speedup_of(scenario_.arch, options, {});
}

/// The search needs only the chip's simulation, since the blocks keep their pace.
double LaunchWhatIf::speedup_of_even_grid() const {
  constexpr int kMostPieces = 256;
  const Arch& arch = scenario_.arch;
  const grid::Schedule& schedule = subject_.grid->schedule;
  const std::uint64_t on_each_sm = (subject_.grid->survey.clusters - 1) / schedule.groups.size() + 1;
  grid::Variation best{.blocks_at_once = std::min<std::uint64_t>(schedule.blocks_at_once, on_each_sm)};
  double shortest = outcome_.microseconds;
  for (int pieces = 2; pieces <= kMostPieces; pieces += (pieces + 1) / 2) {
    grid::Workload workload = *outcome_.workload;
    workload.blocks_at_once = *best.blocks_at_once;
    grid::cut_into_pieces(workload, pieces, arch, outcome_.gpu->clock_mhz);
    const double microseconds = grid::run_alone(workload, arch.chip, arch.sms);
    if (microseconds < shortest) {
      shortest = microseconds;
      best.pieces = pieces;
    } else if (workload.clusters > kMostPieces * subject_.grid->clusters_at_once / 16) {
      break;  // with that many waves, more can only add starts
    }
  }
  return best.pieces > 1 ? speedup_with(best) : 1;
}

void LaunchWhatIf::watch(Observer& observer) const {
  RunOptions options = scenario_.options;
  options.observer = &observer;
  try {
    grid::predict(*subject_.grid, subject_.conditions, scenario_.arch, options, {.traced = false});
  } catch (const RunStopped& stop) {
    log_line("The overview ends early: " + stop.cause);
  }
}

}  // namespace smsp
