#include "study/explain.hpp"

#include <algorithm>
#include <numeric>

#include "analysis/bounds.hpp"
#include "analysis/loops.hpp"
#include "arch/resources.hpp"
#include "grid/parallel.hpp"
#include "study/runs.hpp"
#include "study/wording.hpp"

namespace smsp {
namespace {

/// Lifting a pipe that nothing uses cannot change the run.
std::vector<std::string> resources_in_use(const Result& result, const Arch& arch) {
  auto resources = resources_of(arch);
  for (const PipeUse& pipe : result.pipes) {
    if (pipe.instructions == 0) std::erase(resources, "pipe." + pipe.name);
  }
  return resources;
}

/// Whether the resource belongs to the memory side, and no instruction goes there.
bool is_out_of_reach(std::string_view resource, const Scenario& scenario) {
  const auto goes_to_memory = [&](const Instruction& instruction) {
    return goes_to_memory_side(scenario.arch.class_of(instruction)->role);
  };
  return (resource.starts_with("memory_") || resource == "shared_bank_conflicts" || resource == "barriers") &&
         std::ranges::none_of(scenario.subjects, [&](const Subject& subject) {
           return std::ranges::any_of(subject.kernel.program.instructions, goes_to_memory);
         });
}

double total_speed(const Interference& interference) {
  return std::accumulate(interference.relative_speed.begin(), interference.relative_speed.end(), 0.0);
}

void add_loop_bounds(KernelResult& kernel, const Program& loop, const Script& script, const Arch& arch) {
  const Bounds found = bounds_of(loop, script, arch);
  for (const Bound& bound : found.bounds) kernel.bounds.push_back({bound.resource, bound.cycles});
  for (const CycleLink& link : found.critical_cycle) {
    const Instruction& instruction = loop.instructions[link.instruction];
    kernel.critical_cycle.push_back({instruction.address, instruction.text, link.latency});
  }
}

/// A launch gets the bounds of its main loop, with the warps that it keeps on the SM.
void add_kernel_bounds(KernelResult& kernel, const Kernel& given, const Arch& arch) {
  if (!kernel.occupancy) return add_loop_bounds(kernel, given.program, std::get<Script>(given.run), arch);
  const Residency& room = *kernel.occupancy;
  const auto blocks = static_cast<int>(std::min<std::uint64_t>(room.blocks, room.blocks_at_once));
  const int warps = blocks * room.warps_at_once / room.blocks_at_once;
  const Script script{.warps = (warps + arch.sub_partitions - 1) / arch.sub_partitions};
  const LoopBody body = cut_loop(given.program);
  kernel.bounded_loop = body.description + ", " + counted(script.warps, "warp") + " per sub-partition";
  add_loop_bounds(kernel, body.program, script, arch);
}

}  // namespace

void add_explanation(Result& result, const Scenario& scenario) {
  for (std::size_t index = 0; index < result.kernels.size(); ++index) {
    add_kernel_bounds(result.kernels[index], scenario.subjects[index].kernel, scenario.arch);
  }
  const auto resources = resources_in_use(result, scenario.arch);
  const bool several = scenario.subjects.size() > 1;
  std::vector<double> speeds;
  for (const KernelResult& kernel : result.kernels) speeds.push_back(kernel.relative_speed.value_or(1));
  for (const std::string& resource : resources) {
    result.limits.push_back({resource});
    if (several) result.interference.push_back({resource, speeds});
  }
  for_each_index(resources.size(), [&](std::size_t index) {
    if (is_out_of_reach(resources[index], scenario)) return;
    const Arch arch = with_unlimited(scenario.arch, resources[index]);
    const Outcome outcome = run_together(arch, scenario.subjects, scenario.options);
    result.limits[index].speedup = ratio(result.microseconds, outcome.microseconds);
    if (!several) return;
    const auto alone = run_each_alone(arch, scenario.subjects, scenario.options);
    result.interference[index].relative_speed = relative_speeds(alone, outcome.counts);
  });
  std::stable_sort(result.limits.begin(), result.limits.end(),
                   [](const Limit& a, const Limit& b) { return a.speedup > b.speedup; });
  std::stable_sort(result.interference.begin(), result.interference.end(),
                   [](const auto& a, const auto& b) { return total_speed(a) > total_speed(b); });
}

}  // namespace smsp
