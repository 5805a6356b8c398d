#include "study/scenario/iterations.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "study/scenario/runs.hpp"
#include "support/log.hpp"
#include "support/ratio.hpp"

namespace smsp {
namespace {

// A fifth of a run is its warm-up. The other four fifths of each of these counts have many divisors, so a steady state
// that spans a few iterations averages exactly.
constexpr std::uint64_t kWarmUpPart = 5;
constexpr std::array<std::uint64_t, 4> kIterationChoices = {1200, 300, 150, 30};
constexpr std::uint64_t kInstructionBudget = 400'000;
constexpr std::uint64_t kLongestWarmUp = kIterationChoices.front() / kWarmUpPart;

std::uint64_t default_iterations(const Kernel& kernel, const Arch& arch) {
  const std::uint64_t per_iteration =
      kernel.program.instructions.size() * std::get<Script>(kernel.run).warps * arch.sub_partitions;
  for (const auto iterations : kIterationChoices) {
    if (iterations * per_iteration <= kInstructionBudget) return iterations;
  }
  return kIterationChoices.back();
}

std::uint64_t& iterations_of(Subject& subject) { return std::get<Script>(subject.kernel.run).iterations; }

}  // namespace

void choose_iterations(Scenario& scenario) {
  bool any_open_ended = false;
  for (auto& subject : scenario.subjects) {
    if (subject.open_ended) iterations_of(subject) = default_iterations(subject.kernel, scenario.arch);
    any_open_ended |= subject.open_ended;
  }
  if (!any_open_ended || scenario.subjects.size() < 2) return;

  const ActivityTimer timer(Activity::simulating_sms);
  const std::vector<Counts> alone = run_each_alone(scenario.arch, scenario.subjects, scenario.options);
  const Cycle longest = std::ranges::max(alone, {}, &Counts::cycles).cycles;
  for (std::size_t index = 0; index < alone.size(); ++index) {
    if (!scenario.subjects[index].open_ended) continue;
    auto& iterations = iterations_of(scenario.subjects[index]);
    iterations = std::llround(static_cast<double>(iterations) * ratio(longest, alone[index].cycles));
  }
}

double steady_cycles_per_iteration(const Scenario& scenario, const Subject& subject, Cycle cycles) {
  const ActivityTimer timer(Activity::simulating_sms);
  Subject warm_up = subject;
  const std::uint64_t iterations = iterations_of(warm_up);
  if (iterations == 1) return static_cast<double>(cycles);
  iterations_of(warm_up) = std::clamp<std::uint64_t>(iterations / kWarmUpPart, 1, kLongestWarmUp);
  const Cycle warm_up_cycles = run_together(scenario.arch, {&warm_up, 1}, scenario.options).counts.cycles;
  return ratio(cycles - warm_up_cycles, iterations - iterations_of(warm_up));
}

}  // namespace smsp
