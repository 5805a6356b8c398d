#include "timing/chip/grid.hpp"

#include <cmath>
#include <set>

#include "sass/isa/layout.hpp"

namespace smsp::grid {
namespace {

/// Tensor maps that are not known mostly feed GEMMs, whose tiles several blocks read.
void assume_for_unknown_maps(const Grid& grid, const Chip& chip, Traffic& traffic) {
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

}  // namespace

Grid::Grid(std::shared_ptr<const CompiledKernel> kernel, const Launch& description, const Arch& arch, bool every_block)
    : launch(std::make_shared<const PreparedLaunch>(std::move(kernel), description, arch)),
      simulates_every_block(every_block),
      clusters_at_once_(arch.chip.gpcs_of_sm_groups(launch->shape().cluster.size(), arch.sms).size() *
                        launch->occupancy().blocks),
      survey(survey_grid(*launch, arch.chip, clusters_at_once_, every_block)),
      schedule(deal_grid(survey, *launch, arch, every_block)),
      requests(requests_of(survey, schedule, *launch, arch)) {
  for (ClusterRecord& record : survey.with_touches) record.touches = std::vector<Touch>();
}

Work Grid::total_work() const {
  Work total;
  for (const auto part : {&Work::instructions, &Work::tensor_instructions, &Work::tensor_cycles, &Work::droop}) {
    double sum = 0;
    for (const SmGroup& group : schedule.groups) {
      for (const DealtCluster& cluster : group.clusters)
        sum += cluster.weight * static_cast<double>(cluster.work->work.*part);
    }
    total.*part = std::llround(std::min(sum, 0x1p62));
  }
  return total;
}

std::uint64_t Grid::code_bytes() const { return launch->kernel().roles.size() * kInstructionBytes; }

std::vector<Conditions> conditions_in_sequence(std::span<const Grid* const> launches, const Arch& arch, bool cold,
                                               std::span<const Interlude> interludes) {
  if (launches.empty()) return {};
  L2Cache l2(arch);
  const auto pass_interludes = [&](std::size_t launches_before) {
    auto next = std::ranges::lower_bound(interludes, launches_before, {}, &Interlude::launches_before);
    for (; next != interludes.end() && next->launches_before == launches_before; ++next)
      pass_through_l2(next->buffers, l2);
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
    const bool follows_like_load =
        !cold && (before->launch->kernel().lowers_clock || !grid->launch->kernel().lowers_clock);
    all.push_back(
        {pass_through_l2(grid->requests, l2), cold || is_pushed_out(launches, all.size(), arch), follows_like_load});
    assume_for_unknown_maps(*grid, arch.chip, all.back().traffic);
  }
  return all;
}

}  // namespace smsp::grid
