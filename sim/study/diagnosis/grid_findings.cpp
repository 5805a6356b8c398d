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
/// An SM with no work at all is easy to see and to put to use.
constexpr double kLeastGainOfIdleSms = 1.05;
/// Nearly every kernel gains a little from more warps.
constexpr double kLeastGainOfWarps = 1.2;
/// With more waves than this, the last one cannot cost much.
constexpr std::size_t kWavesThatHideTheTail = 6;
/// If the average SM is busy for this share of whole waves, no other grid is worth trying.
constexpr double kMeanOfEvenWaves = 0.95;

/// The gain at which the busiest resource would be at its peak.
double room_below_peaks(const Evidence& evidence) {
  const std::vector<Throughput>& busiest = evidence.result.throughput;
  return busiest.empty() ? 1 : std::max(evidence.arch.chip.reachable_percent / 100.0 / busiest.front().share, 1.0);
}

void check_idle_sms(const Evidence& evidence, FindingCandidates& candidates) {
  const GpuResult& gpu = evidence.gpu;
  const int sms = evidence.arch.sms;
  const std::optional<Fix> fix = gpu.busy_sms < sms ? evidence.what_if.even_grid() : std::nullopt;
  if (!fix) return;
  const bool for_clusters = gpu.blocks > static_cast<std::uint64_t>(gpu.busy_sms);
  candidates.push_back(
      {{.kind = "idle_sms",
        .text = fmt::format(
            "{} of the {} SMs are idle, since {}.", sms - gpu.busy_sms, sms,
            for_clusters ? "a cluster must fit in one GPC" : "the grid has only " + counted(gpu.blocks, "block")),
        .cure = for_clusters ? "Use smaller clusters."
                             : "Split the work into more blocks: smaller blocks or tiles, or a split reduction."},
       kLeastGainOfIdleSms,
       *fix});
}

/// Some SMs end before the others, and in its last wave an SM may hold too few blocks to keep its pace.
void check_tail(const Evidence& evidence, FindingCandidates& candidates) {
  const GpuResult& gpu = evidence.gpu;
  const LaunchWhatIf& what_if = evidence.what_if;
  if (gpu.busy_sms < evidence.arch.sms && gpu.blocks == static_cast<std::uint64_t>(gpu.busy_sms)) return;
  if (gpu.busy_sms * kLeastGainOfGrid < evidence.arch.sms || room_below_peaks(evidence) < kLeastGainOfGrid) return;
  const std::size_t at_once = evidence.grid.schedule.blocks_at_once;
  const std::size_t blocks = what_if.blocks_of_last_sm();
  const std::size_t left_over = blocks % at_once;
  const bool has_partial_wave =
      blocks > at_once && blocks < kWavesThatHideTheTail * at_once && left_over > 0 && 2 * left_over <= at_once;
  const double mean = ratio(gpu.active_cycles, evidence.result.cycles) * evidence.arch.sms / gpu.busy_sms;
  if (!has_partial_wave && blocks > at_once && mean > kMeanOfEvenWaves) return;
  const std::optional<Fix> fix = what_if.even_grid();
  if (!fix) return;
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
  candidates.push_back({std::move(finding), kLeastGainOfGrid, *fix});
}

std::string cure_for_limiter(const Evidence& evidence, const Occupancy& occupancy) {
  if (occupancy.limiter == "block slots") return "Use larger blocks.";
  if (occupancy.limiter == "tensor memory")
    return "Allocate fewer columns, and then relinquish the permit to allocate.";
  std::string cure =
      fmt::format("Use {} for each block, so that more fit.",
                  occupancy.limiter == "shared memory" ? "less shared memory" : "fewer " + occupancy.limiter);
  if (occupancy.blocks > 1 || evidence.gpu.waves <= 1) return cure;
  return cure + " Or keep blocks persistent, so that one tile's loads overlap the end of the last.";
}

/// Blocks of half the size in registers and shared memory, twice as many of which fit.
Fix twice_as_many(int at_once) {
  return [at_once](Trial& trial) {
    trial.spread(1, 2 * at_once);
    trial.change_blocks([](Job& job) {
      job.block.registers_per_warp /= 2;
      job.block.shared_bytes /= 2;
      job.block.barriers /= 2;
    });
  };
}

/// The same work in as many more blocks as fill the SMs.
Fix full_sms(int at_once, const Occupancy& occupancy) {
  return [pieces = (occupancy.blocks + at_once - 1) / at_once, room = occupancy.blocks](Trial& trial) {
    trial.spread(pieces, room);
  };
}

void check_low_occupancy(const Evidence& evidence, FindingCandidates& candidates) {
  const LaunchWhatIf& what_if = evidence.what_if;
  const Occupancy& occupancy = evidence.grid.launch->occupancy();
  const std::size_t blocks = what_if.blocks_of_last_sm();
  const auto at_once = static_cast<int>(std::min<std::size_t>(blocks, occupancy.blocks));
  const int warps = at_once * evidence.grid.launch->footprint().warps;
  const bool for_the_grid = at_once < occupancy.blocks;
  const double room = room_below_peaks(evidence);
  // Idle SMs come first, and a grid that just fills the GPU has no more blocks to bring in.
  if (2 * warps > evidence.arch.capacity.warps || room < kLeastGainOfWarps ||
      evidence.gpu.busy_sms * kLeastGainOfGrid < evidence.arch.sms || std::cmp_equal(blocks, occupancy.blocks) ||
      evidence.grid.schedule.groups.size() < 2 || !what_if.may_cut_blocks()) {
    return;
  }
  candidates.push_back(
      {{.kind = "low_occupancy",
        .text = fmt::format("An SM holds {} of {} warps, limited by {}; the gain is for {}.", warps,
                            evidence.arch.capacity.warps, for_the_grid ? "the size of the grid" : occupancy.limiter,
                            for_the_grid ? "as many as fit" : "twice as many"),
        .cure = for_the_grid ? "Spread the work over more threads." : cure_for_limiter(evidence, occupancy)},
       kLeastGainOfWarps,
       for_the_grid ? full_sms(at_once, occupancy) : twice_as_many(at_once)});
}

}  // namespace

void add_grid_candidates(const Evidence& evidence, FindingCandidates& candidates) {
  for (const auto check : {check_idle_sms, check_tail, check_low_occupancy}) check(evidence, candidates);
}

}  // namespace smsp
