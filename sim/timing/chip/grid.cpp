#include "timing/chip/grid.hpp"

#include <cmath>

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

std::size_t Grid::size_in_memory() const {
  constexpr std::size_t kOfPlansForInstruction = 1024;
  std::size_t bytes = launch->kernel().roles.size() * kOfPlansForInstruction +
                      (survey.runs.size() + runs.size()) * sizeof(ClusterRun) +
                      survey.samples.size() * sizeof(ClusterRecord);
  for (const Stretch& stretch : survey.stretches) bytes += stretch.with_touches.size() * sizeof(ClusterRecord);
  for (const SmGroup& group : schedule.groups) bytes += group.clusters.capacity() * sizeof(DealtCluster);
  for (const Requests& stretch : requests) {
    for (const Window* window : {&stretch.first, &stretch.steady, &stretch.last, &stretch.late})
      bytes += window->requests.capacity() * sizeof(L2Request);
  }
  return bytes;
}

bool are_alike(const Conditions& first, const Conditions& second) {
  constexpr double kNotable = 0.02;
  // A read from the far half of L2 costs much less than a miss.
  constexpr double kNotableInL2 = 0.05;
  // Where nearly everything hits, a few misses more or less hardly show.
  constexpr double kMostBytesOfHits = 25e6;
  const Traffic& one = first.traffic;
  const Traffic& other = second.traffic;
  const double difference = std::abs(one.device_read_bytes - other.device_read_bytes) +
                            std::abs(one.device_write_bytes - other.device_write_bytes);
  const double in_l2 = std::min(one.answered_bytes + one.stored_bytes, kMostBytesOfHits);
  return first.cold_code == second.cold_code && first.follows_like_load == second.follows_like_load &&
         std::abs(one.l2_read_bytes - other.l2_read_bytes) <= kNotableInL2 * one.l2_read_bytes &&
         difference <= kNotable * std::max(one.device_read_bytes + one.device_write_bytes, in_l2);
}

Conditions next_conditions(const Grid& grid, const Grid* before, bool cold_code, L2Cache& l2, const Arch& arch,
                           std::span<const Move> moves) {
  const bool follows_like_load = before != nullptr && (before->lowers_clock() || !grid.lowers_clock());
  Conditions conditions{pass_through_l2(grid.requests, l2, moves), cold_code, follows_like_load};
  assume_for_unknown_maps(grid, arch.chip, conditions.traffic);
  return conditions;
}

}  // namespace smsp::grid
