#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "study/diagnosis/candidates.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

/// Hardly any grid divides evenly, so a small loss is no finding.
constexpr double kLeastGainOfGrid = 1.1;
/// Nearly every kernel gains a little from more warps.
constexpr double kLeastGainOfWarps = 1.2;
/// With more waves than this, the last one cannot cost much.
constexpr std::size_t kWavesThatHideTheTail = 6;

/// The gain at which the busiest resource would be at its peak.
double room_below_peaks(const Evidence& evidence) {
  const std::vector<Throughput>& busiest = evidence.result.throughput;
  return busiest.empty() ? 1 : std::max(evidence.arch.chip.reachable_percent / 100.0 / busiest.front().share, 1.0);
}

/// The SM's first blocks.
grid::SmGroup first_blocks(const grid::SmGroup& group, std::size_t count) {
  grid::SmGroup fewer = group;
  fewer.clusters.resize(std::min(count, group.clusters.size()));
  for (grid::DealtCluster& cluster : fewer.clusters) cluster.weight = 1;
  return fewer;
}

void check_idle_sms(const Evidence& evidence, FindingCandidates& candidates) {
  const GpuResult& gpu = evidence.gpu;
  const int sms = evidence.arch.sms;
  if (gpu.busy_sms == sms) return;
  const double speedup = std::min(evidence.what_if.speedup_with_droop(evidence.what_if.evenly_spread(sms) /
                                                                      evidence.what_if.evenly_spread(gpu.busy_sms)),
                                  room_below_peaks(evidence));
  const bool for_clusters = gpu.blocks > static_cast<std::uint64_t>(gpu.busy_sms);
  candidates.push_back(
      {{.kind = "idle_sms",
        .text = fmt::format(
            "{} of the {} SMs are idle, since {}.", sms - gpu.busy_sms, sms,
            for_clusters ? "a cluster must fit in one GPC" : "the grid has only " + counted(gpu.blocks, "block")),
        .cure = for_clusters ? "Use smaller clusters."
                             : "Split the work into more blocks: smaller blocks or tiles, or a split reduction."},
       kLeastGainOfGrid,
       [speedup] { return speedup; }});
}

/// Some SMs end before the others, and in its last wave an SM may hold too few blocks to keep its pace.
void check_tail(const Evidence& evidence, FindingCandidates& candidates) {
  const GpuResult& gpu = evidence.gpu;
  const LaunchWhatIf& what_if = evidence.what_if;
  const double room = room_below_peaks(evidence);
  if (room < kLeastGainOfGrid) return;
  const std::size_t at_once = evidence.grid.schedule.blocks_at_once;
  const std::size_t blocks = what_if.group().clusters.size();
  const std::size_t left_over = blocks % at_once;
  const bool has_partial_wave =
      blocks > at_once && blocks < kWavesThatHideTheTail * at_once && left_over > 0 && 2 * left_over <= at_once;
  const auto speedup = [&evidence, &what_if, room, has_partial_wave, whole = blocks - left_over] {
    double time = what_if.evenly_spread(evidence.gpu.busy_sms);
    if (has_partial_wave) {
      const grid::SmGroup whole_waves = first_blocks(what_if.group(), whole);
      const double work = ratio(evidence.gpu.instructions, evidence.result.instructions) / evidence.gpu.busy_sms;
      time = std::min(time, what_if.relative_time({.group = &whole_waves}) * work);
    }
    return std::min(what_if.speedup_with_droop(time), room);
  };
  const double mean = ratio(gpu.active_cycles, evidence.result.cycles) * evidence.arch.sms / gpu.busy_sms;
  const double blocks_each = ratio(gpu.blocks, gpu.busy_sms);
  const bool for_the_count = has_partial_wave || blocks_each / std::ceil(blocks_each) < (1 + mean) / 2;
  Finding finding{.kind = "tail",
                  .cure =
                      "Choose a tile that gives whole waves, use smaller blocks, or split the last tiles as "
                      "Stream-K does."};
  if (!for_the_count) {
    finding.text =
        fmt::format("Blocks differ in their work, so the average SM is done after {} of the time.", percent(mean, 0));
    finding.cure = "Start the longest blocks first, or cut the work into smaller blocks.";
  } else if (gpu.waves > 1) {
    finding.text =
        fmt::format("The grid is {:.2f} waves of blocks, and the last leaves much of the GPU idle.", gpu.waves);
  } else {
    finding.text = fmt::format("Some SMs get {}, and the others wait for those.", counted(blocks, "block"));
  }
  candidates.push_back({std::move(finding), kLeastGainOfGrid, speedup});
}

std::string cure_for_limiter(const Evidence& evidence, const Occupancy& occupancy) {
  if (occupancy.limiter == "block slots") return "Use larger blocks.";
  std::string cure =
      fmt::format("Use {} for each block, so that more fit.",
                  occupancy.limiter == "shared memory" ? "less shared memory" : "fewer " + occupancy.limiter);
  if (occupancy.blocks > 1 || evidence.gpu.waves <= 1) return cure;
  return cure + " Or keep blocks persistent, so that one tile's loads overlap the end of the last.";
}

/// The what-if runs twice as many blocks at once.
void check_low_occupancy(const Evidence& evidence, FindingCandidates& candidates) {
  const LaunchWhatIf& what_if = evidence.what_if;
  const Occupancy& occupancy = evidence.grid.launch->occupancy();
  const std::size_t blocks = what_if.group().clusters.size();
  const auto at_once = static_cast<int>(std::min<std::size_t>(blocks, occupancy.blocks));
  const int warps = at_once * evidence.grid.launch->footprint().warps;
  const bool for_the_grid = at_once < occupancy.blocks;
  const double room = room_below_peaks(evidence);
  // Idle SMs come first, and a grid that just fills the GPU has no more blocks to bring in.
  if (2 * warps > evidence.arch.capacity.warps || room < kLeastGainOfWarps ||
      evidence.gpu.busy_sms * kLeastGainOfGrid < evidence.arch.sms || std::cmp_equal(blocks, occupancy.blocks) ||
      evidence.grid.schedule.groups.size() < 2) {
    return;
  }
  const auto speedup = [&evidence, &what_if, room, at_once, blocks] {
    // The model has no more slots to give. Warps that hold no unit for long would just overlap.
    if (2 * at_once > evidence.arch.capacity.blocks) return std::min(what_if.speedup(0.5), room);
    grid::SmGroup crowded = first_blocks(what_if.group(), 4 * static_cast<std::size_t>(at_once));
    if (std::cmp_equal(blocks, at_once)) {
      const std::vector<grid::SmGroup>& groups = evidence.grid.schedule.groups;
      const grid::SmGroup& other = groups[&what_if.group() == groups.data() ? 1 : 0];
      std::ranges::copy(first_blocks(other, blocks).clusters, std::back_inserter(crowded.clusters));
    }
    const auto halve = [](Job& job) {
      job.block.registers_per_warp /= 2;
      job.block.shared_bytes /= 2;
      job.block.barriers /= 2;
    };
    return std::min(what_if.speedup_with_droop(what_if.relative_time({.group = &crowded, .change = halve})), room);
  };
  candidates.push_back(
      {{.kind = "low_occupancy",
        .text = fmt::format("An SM holds {} of {} warps, limited by {}; the gain is for twice as many.", warps,
                            evidence.arch.capacity.warps, for_the_grid ? "the size of the grid" : occupancy.limiter),
        .cure = for_the_grid ? "Spread the work over more threads." : cure_for_limiter(evidence, occupancy)},
       kLeastGainOfWarps,
       speedup});
}

}  // namespace

void add_grid_candidates(const Evidence& evidence, FindingCandidates& candidates) {
  for (const auto check : {check_idle_sms, check_tail, check_low_occupancy}) check(evidence, candidates);
}

}  // namespace smsp
