#include "study/diagnosis/what_if.hpp"

#include <tuple>

#include "exec/launch/deadlock.hpp"
#include "support/log.hpp"
#include "support/parallel.hpp"
#include "support/ratio.hpp"
#include "timing/chip/clock.hpp"
#include "timing/chip/sm_run.hpp"
#include "timing/lowering/lowering.hpp"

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
    : scenario_(scenario),
      subject_(scenario.subjects.front()),
      outcome_(outcome),
      gpu_(outcome.gpu.value_or(GpuResult{})) {}

double LaunchWhatIf::relative_time(const Variation& variation) const {
  const Arch& arch = variation.arch != nullptr ? *variation.arch : scenario_.arch;
  const std::vector<Op> ops = lower(subject_.kernel.program, arch);
  grid::SmSetting setting{arch, ops, subject_.conditions, scenario_.options, outcome_.clock_share};
  setting.options.phase = variation.phase;
  setting.options.observer = variation.observer;
  setting.change = [&](Job& job) {
    // Every SM would get other blocks, so this one keeps an equal share of the bandwidth.
    if (variation.group != nullptr) job.surroundings.competitors.clear();
    if (variation.change) variation.change(job);
  };
  const Counts counts =
      grid::run_group(*subject_.grid, variation.group != nullptr ? *variation.group : group(), setting).counts;
  return ratio(ratio(counts.cycles, counts.instructions), ratio(outcome_.counts.cycles, outcome_.counts.instructions));
}

void LaunchWhatIf::watch(Observer& observer) const {
  try {
    std::ignore = relative_time({.observer = &observer});
  } catch (const RunStopped& stop) {
    log_line("The overview ends early: " + stop.cause);
  }
}

double LaunchWhatIf::speedup(double relative_time) const {
  const double own_cost = std::min(ratio(scenario_.arch.chip.launch_nanoseconds, 1000 * outcome_.microseconds), 1.0);
  return ratio(1, own_cost + (1 - own_cost) * relative_time);
}

double LaunchWhatIf::speedup_with_droop(double relative_time) const {
  const auto clock_at = [&](double share) {
    const double cycles = std::max(share * static_cast<double>(outcome_.counts.cycles), 1.0);
    return grid::clock_mhz_of(*subject_.grid, subject_.conditions, cycles, scenario_.arch);
  };
  return speedup(relative_time * clock_at(1) / clock_at(relative_time));
}

double LaunchWhatIf::room_in_device_memory() const {
  const auto bytes = static_cast<double>(gpu_.device_read_bytes + gpu_.device_write_bytes);
  const double least_microseconds =
      std::max(bytes, 1.0) / scenario_.arch.memory.outer.device_bytes / scenario_.arch.clock_mhz;
  return std::max(outcome_.microseconds / least_microseconds, 1.0);
}

double LaunchWhatIf::evenly_spread(int sms) const {
  // A block's start and one trip to device memory take as long however little work it has.
  const Arch& arch = scenario_.arch;
  const double fixed =
      std::min(ratio(arch.front.launch.turnaround + 2 * arch.memory.outer.device_latency, outcome_.counts.cycles), 1.0);
  const double mean_load = ratio(gpu_.active_cycles, outcome_.counts.cycles) * arch.sms / sms;
  return std::min(fixed + (1 - fixed) * mean_load, 1.0);
}

}  // namespace smsp
