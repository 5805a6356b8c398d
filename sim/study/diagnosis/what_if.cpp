#include "study/diagnosis/what_if.hpp"

#include <algorithm>
#include <cmath>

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

double LaunchWhatIf::speedup_of(const Fix& fix, const RunOptions& options) const {
  Trial trial{scenario_.arch, subject_.conditions, {.only_duration = true}};
  fix(trial);
  return ratio(outcome_.microseconds,
               grid::predict(*subject_.grid, trial.conditions, trial.arch, options, trial.variation).microseconds);
}

double LaunchWhatIf::speedup_on(const Arch& arch) const {
  return speedup_with([&](Trial& trial) { trial.arch = arch; });
}

double LaunchWhatIf::speedup_with(const Fix& fix) const { return speedup_of(fix, scenario_.options); }

double LaunchWhatIf::speedup_in_phase(std::uint64_t phase) const {
  RunOptions options = scenario_.options;
  options.phase = phase;
  return speedup_of([](Trial& /*unchanged*/) {}, options);
}

bool LaunchWhatIf::may_cut_blocks() const {
  return outcome_.bound != grid::Bound::other_blocks && outcome_.bound != grid::Bound::retries;
}

/// The search needs only the chip's simulation, since the blocks keep their pace.
std::optional<Fix> LaunchWhatIf::even_grid() const {
  constexpr int kMostPieces = 256;
  constexpr int kWavesThatAreEven = 4;
  if (!may_cut_blocks()) return std::nullopt;
  const Arch& arch = scenario_.arch;
  const grid::Schedule& schedule = subject_.grid->schedule;
  const std::uint64_t on_each_sm = (subject_.grid->survey.clusters - 1) / schedule.groups.size() + 1;
  const auto at_once = static_cast<int>(std::min<std::uint64_t>(schedule.blocks_at_once, on_each_sm));
  const double blocks = static_cast<double>(subject_.grid->launch->shape().grid.size());
  const double wave = at_once * arch.sms;
  // The fewest blocks that make whole waves come first.
  std::vector<double> choices = {std::ceil(blocks / wave) * wave / blocks};
  for (int pieces = 2; pieces <= kMostPieces; pieces += (pieces + 1) / 2) choices.push_back(pieces);
  double best = 1;
  double shortest = outcome_.microseconds;
  for (const double pieces : choices) {
    grid::Workload workload = *outcome_.workload;
    workload.blocks_at_once = at_once;
    grid::cut_into_pieces(workload, pieces, arch, outcome_.gpu->clock_mhz);
    const double microseconds = grid::run_alone(workload, arch.chip, arch.sms);
    if (microseconds < shortest) {
      shortest = microseconds;
      best = pieces;
    } else if (static_cast<double>(workload.clusters) > kWavesThatAreEven * wave) {
      break;  // with that many waves, more can only add starts
    }
  }
  if (best == 1) return std::nullopt;
  return [best, at_once](Trial& trial) { trial.spread(best, at_once); };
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
