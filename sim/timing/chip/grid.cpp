#include "timing/chip/grid.hpp"

#include <cmath>
#include <set>

#include "sass/isa/layout.hpp"
#include "timing/chip/classes.hpp"

namespace smsp::grid {
namespace {

/// Tensor maps that are not known mostly feed GEMMs, whose tiles several blocks read.
void assume_for_unknown_maps(const Grid& grid, const Chip& chip, Traffic& traffic) {
  for (Traffic& stretch : traffic.stretches) assume_for_unknown_maps(grid, chip, stretch);
  for (std::uint32_t index = 0; index < traffic.by_instruction.size(); ++index) {
    if (!grid.survey.assumptions.has(index, exec::Assumed::tensor_load)) continue;
    traffic.by_instruction[index] = {
        .sharers = static_cast<float>(std::min(chip.unknown_tile_sharers, grid.schedule.busy_sms()))};
  }
}

/// An SM's instruction caches keep a kernel from one launch to the next, until other kernels have filled them.
bool is_pushed_out(std::span<const Grid* const> launches, std::size_t index, const Arch& arch) {
  const CompiledKernel* own = &launches[index]->launch->kernel();
  std::set<const CompiledKernel*> between;
  std::uint64_t bytes = 0;
  for (std::size_t back = 1; back < launches.size(); ++back) {
    const Grid& earlier = *launches[(index + launches.size() - back) % launches.size()];
    if (&earlier.launch->kernel() == own) break;
    if (between.insert(&earlier.launch->kernel()).second) bytes += earlier.code_bytes();
    if (bytes >= static_cast<std::uint64_t>(arch.front.fetch.l1_5.bytes)) return true;
  }
  return false;
}

Work total_work_of(const Survey& survey) {
  Work total;
  for (const auto part : {&Work::instructions, &Work::tensor_instructions, &Work::tensor_cycles, &Work::droop}) {
    double sum = 0;
    for (const ClusterRun& run : survey.runs)
      sum += static_cast<double>(run.count) * run.scale * static_cast<double>(run.record->work.*part);
    total.*part = std::llround(std::min(sum, 0x1p62));
  }
  return total;
}

}  // namespace

Grid::Grid(std::shared_ptr<const CompiledKernel> kernel, const Launch& description, const Arch& arch, bool every_block)
    : launch(std::make_shared<const PreparedLaunch>(std::move(kernel), description, arch)),
      simulates_every_block(every_block),
      clusters_at_once(smsp::clusters_at_once(launch->shape(), launch->occupancy(), arch)),
      survey(survey_grid(*launch, arch, clusters_at_once, every_block)),
      total_work(total_work_of(survey)) {
  const int cluster_size = launch->footprint().cluster_size;
  const std::uint32_t classes = sort_into_classes(survey, cluster_size, arch);
  schedule = deal_grid(survey, classes, *launch, arch);
  requests = requests_of(survey, schedule, *launch, arch);
  for (Stretch& stretch : survey.stretches) {
    for (ClusterRecord& record : stretch.with_touches) record.touches = std::vector<Touch>();
  }
  for (ClusterRecord& record : survey.samples) record.touches = std::vector<Touch>();

  if (every_block) {
    sample_every_block();
    return;
  }
  PaceSamples chosen = sample_classes(schedule, classes, arch);
  samples = std::move(chosen.samples);
  runs = joined_runs(survey, cluster_size, arch);
  for (ClusterRun& run : runs) run.block_class = chosen.of_class[run.block_class];
}

/// The blocks of each SM are a class of their own. Each cluster is a run by itself, since all were executed.
void Grid::sample_every_block() {
  runs = survey.runs;
  for (const SmGroup& group : schedule.groups) {
    for (const DealtCluster& cluster : group.clusters) runs[cluster.index].block_class = samples.size();
    samples.push_back(sample_of(group.clusters, schedule, true));
  }
}

std::uint64_t Grid::code_bytes() const { return launch->kernel().roles.size() * kInstructionBytes; }

Conditions next_conditions(const Grid& grid, const Grid* before, bool cold_code, L2Cache& l2, const Arch& arch) {
  const bool follows_like_load = before != nullptr && (before->lowers_clock() || !grid.lowers_clock());
  Conditions conditions{pass_through_l2(grid.requests, l2), cold_code, follows_like_load};
  assume_for_unknown_maps(grid, arch.chip, conditions.traffic);
  return conditions;
}

std::vector<Conditions> conditions_in_sequence(std::span<const Grid* const> launches, const Arch& arch, bool cold,
                                               std::span<const Interlude> interludes) {
  if (launches.empty()) return {};
  L2Cache l2(arch);
  const auto pass_interludes = [&](std::size_t launches_before) {
    auto next = std::ranges::lower_bound(interludes, launches_before, {}, &Interlude::launches_before);
    for (; next != interludes.end() && next->launches_before == launches_before; ++next)
      pass_through_l2(next->buffers, l2, next->use);
  };
  if (!cold) {
    for (std::size_t index = 0; index <= launches.size(); ++index) {
      pass_interludes(index);
      if (index < launches.size()) pass_through_l2(launches[index]->requests, l2);
    }
  }
  std::vector<Conditions> all;
  for (const Grid* grid : launches) {
    if (cold) {
      l2 = L2Cache(arch);
    } else {
      pass_interludes(all.size());
    }
    const Grid* before = launches[(all.size() + launches.size() - 1) % launches.size()];
    all.push_back(
        next_conditions(*grid, cold ? nullptr : before, cold || is_pushed_out(launches, all.size(), arch), l2, arch));
  }
  return all;
}

}  // namespace smsp::grid
