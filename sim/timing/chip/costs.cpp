#include "timing/chip/costs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/ratio.hpp"
#include "timing/chip/busy_sm.hpp"
#include "timing/chip/traffic.hpp"

namespace smsp::grid {
namespace {

/// For the whole of a stretch, in microseconds. Device memory has a clock of its own. Reads that crowd into a few lines
/// go at the pace of the slices that have those.
ByBound<double, kSharedUnits> holds_of(const Traffic& traffic, const Arch& arch, double clock_mhz) {
  const OuterMemorySystem& outer = arch.memory.outer;
  ByBound<double, kSharedUnits> holds{};
  holds[Bound::device_memory] =
      (traffic.device_read_bytes + traffic.device_write_bytes) / outer.device_bytes / arch.clock_mhz;
  const double on_hot_slice = traffic.hot_line_requests * arch.chip.slice_lines;
  const double requests = std::max(on_hot_slice * arch.chip.l2_slices,
                                   traffic.stored_bytes * traffic.requests_by_stored_byte * outer.l2_write_requests);
  holds[Bound::l2] = std::max(traffic.microseconds_of_slices(arch), requests / outer.l2_requests / clock_mhz);
  return holds;
}

double lines_that_atomics_miss(const Traffic& traffic, const CompiledKernel& kernel) {
  double bytes = 0;
  for (std::size_t index = 0; index < traffic.bytes.size(); ++index) {
    if (kernel.roles[index] == Role::global_atomic) bytes += traffic.bytes[index].from_device_memory;
  }
  return bytes / exec::kLineBytes;
}

}  // namespace

RoughCost rough_cost_of(const ClusterRun& run, int cluster_size, const Arch& arch) {
  const ClusterRecord& record = *run.record;
  const Work& work = record.heaviest_block;
  const std::int64_t conflicts = record.conflicts * arch.sub_partitions;
  const auto busiest =
      static_cast<double>(std::max({work.instructions, work.tensor_cycles, work.narrow_cycles + conflicts}));
  const double bytes = run.sectors() * exec::kSectorBytes / cluster_size;
  return {run.scale * static_cast<double>(record.serial_time) + arch.front.launch.turnaround,
          run.scale * busiest / arch.sub_partitions, bytes * arch.sms / arch.memory.outer.l2_read_bytes};
}

Costing::Costing(const PreparedLaunch& launch, const Survey& survey, const Arch& arch, const Traffic* traffic,
                 double clock_mhz)
    : launch_(launch),
      survey_(survey),
      arch_(arch),
      clock_mhz_(clock_mhz),
      holds_by_sector_(survey.stretches.size()),
      holds_gpc_by_sector_(survey.stretches.size()),
      slice_cycles_by_cycle_(survey.contention.on_busiest_slice) {
  if (traffic == nullptr) return;
  std::vector<double> sectors(survey.stretches.size());
  double atomic_cycles = 0;
  for (const ClusterRun& run : survey.runs) {
    sectors[run.stretch] += static_cast<double>(run.count) * run.sectors();
    atomic_cycles += static_cast<double>(run.count) * run.scale * run.record->meetings.passes.cycles(arch.chip);
  }
  for (std::size_t stretch = 0; stretch < sectors.size(); ++stretch) {
    holds_by_sector_[stretch] = holds_of(traffic->of_stretch(stretch), arch, clock_mhz);
    for (double& time : holds_by_sector_[stretch]) time = ratio(time, sectors[stretch]);
    // A smaller grid spreads over the GPCs, and gives each no more than the SM's share allows for.
    if (std::cmp_less(survey.clusters * launch.footprint().cluster_size, arch.sms)) continue;
    holds_gpc_by_sector_[stretch] =
        ratio(traffic->of_stretch(stretch).cycles_of_one_gpc(arch) / clock_mhz, sectors[stretch]);
  }
  // A slice overlaps its misses, unless a hot address keeps its queue full.
  const double miss_cycles =
      lines_that_atomics_miss(*traffic, launch.kernel()) * arch.chip.update_miss_cycles / arch.chip.l2_slices;
  const double hot_cycles = slice_cycles_by_cycle_ * atomic_cycles;
  if (hot_cycles > miss_cycles) slice_cycles_by_cycle_ += ratio(miss_cycles, atomic_cycles);
}

Workload Costing::on_sms(std::span<const ClusterRun> runs, std::span<const Pace> paces) const {
  const int size = launch_.footprint().cluster_size;
  Workload workload{.cluster_size = size,
                    .blocks_at_once = launch_.occupancy().blocks,
                    .dispatch_interval = arch_.front.launch.block_tenths / 10.0 * size / clock_mhz_};
  workload.runs.reserve(runs.size());
  for (const ClusterRun& run : runs) {
    const RoughCost rough = rough_cost_of(run, size, arch_);
    const Pace& pace = paces[run.block_class];
    const double busy = std::max(pace.busy * rough.busy, pace.memory * rough.memory) / clock_mhz_;
    workload.runs.push_back({run.count, soft_maximum(pace.serial * rough.serial / clock_mhz_, busy), busy});
    workload.clusters += run.count;
  }
  return workload;
}

void Costing::add_shared_units(const ClusterRun& run, LikeClusters& cost) const {
  const ClusterRecord& record = *run.record;
  cost.holds = holds_by_sector_[run.stretch];
  for (double& time : cost.holds) time *= run.sectors();
  cost.holds_gpc = holds_gpc_by_sector_[run.stretch] * run.sectors();
  cost.holds[Bound::atomics] =
      slice_cycles_by_cycle_ * run.scale * record.meetings.passes.cycles(arch_.chip) / clock_mhz_;
  const double on_link = run.scale * exec::kSectorBytes / arch_.host.pinned_bytes_per_microsecond;
  cost.holds[Bound::link_to_device] = on_link * static_cast<double>(record.host_read_sectors);
  cost.holds[Bound::link_to_host] = on_link * static_cast<double>(record.host_stored_sectors);
  cost.successes = survey_.contention.on_busiest_word * run.scale * record.meetings.successes;
  if (cost.successes > 0 && record.meetings.keeps_extremes) retry_for_extremes(run, cost);
  cost.timed_wait = record.timed_wait.cycles / clock_mhz_ + record.timed_wait.nanoseconds / 1000;
}

/// Of n values in a random order only about ln n raise the maximum, and only those make the threads that are at the
/// word try again. So successes do not wait for each other, but the first ones take several tries.
void Costing::retry_for_extremes(const ClusterRun& run, LikeClusters& cost) const {
  // This share and the square root below are fitted to the probe scattered_updates.
  constexpr double kShareThatFails = 0.75;
  const int size = launch_.footprint().cluster_size;
  const double threads = size * launch_.shape().warps() * kWarpLanes;
  const double by_thread = std::max(run.scale * run.record->meetings.successes / threads, 1.0);
  const auto resident = std::min<std::uint64_t>(survey_.clusters, arch_.sms * launch_.occupancy().blocks / size);
  const double successes = std::exchange(cost.successes, 0);
  const double in_all = successes * static_cast<double>(survey_.clusters);
  const double at_once = successes * static_cast<double>(resident) / by_thread;
  cost.holds[Bound::atomics] *= 1 + kShareThatFails * std::log1p(in_all) * std::sqrt(at_once / in_all);
  cost.alone += by_thread * std::log1p(at_once) * arch_.chip.handover_cycles / clock_mhz_;
}

/// The polls of those who wait for a lock fill the queue of its slice. Its release has to pass that queue, and so has
/// every fence while it is held.
RetryCost Costing::retry_cost(const Pace& pace) const {
  const Chip& chip = arch_.chip;
  const Contention& contention = survey_.contention;
  if (contention.locked_cycles == 0)
    return {chip.handover_cycles / clock_mhz_, chip.retry_hundredths / 100.0 / clock_mhz_};
  return {.least = (chip.handover_cycles + pace.serial * contention.locked_cycles) / clock_mhz_,
          .queued = (1 + contention.fences_under_lock) * chip.update_integer_tenths / 10.0 / clock_mhz_};
}

Workload Costing::on_chip(std::span<const ClusterRun> runs, std::span<const Pace> paces) const {
  Workload workload = on_sms(runs, paces);
  workload.setup = arch_.chip.launch_nanoseconds / 1000.0;
  workload.handover = arch_.chip.handover_cycles / clock_mhz_;
  double most_successes = 0;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Pace& pace = paces[runs[index].block_class];
    LikeClusters& cost = workload.runs[index];
    add_shared_units(runs[index], cost);
    const double swaps = runs[index].scale * static_cast<double>(runs[index].record->swaps);
    // The cycle model has only the retries within a warp.
    const int warps = launch_.shape().warps();
    cost.alone += swaps * (warps - 1) / warps * arch_.chip.shared_swap.cycles(warps) / clock_mhz_;
    cost.drain = pace.drain_cycles / clock_mhz_;
    if (cost.successes > most_successes) workload.retry = retry_cost(pace);
    most_successes = std::max(most_successes, cost.successes);
    cost.first_mark = workload.marks.size();
    std::ranges::copy(runs[index].record->meetings.marks, std::back_inserter(workload.marks));
    cost.end_mark = workload.marks.size();
  }
  workload.has_waits =
      std::ranges::any_of(workload.marks, [](const Mark& mark) { return mark.kind <= Mark::Kind::grid_barrier; });
  return workload;
}

void cut_into_pieces(Workload& workload, double pieces, const Arch& arch, double clock_mhz) {
  // A block's start and one trip to device memory take as long however little work it has.
  const double least = (arch.front.launch.turnaround + arch.memory.outer.device_latency) / clock_mhz;
  const double of_cluster = pieces * workload.cluster_size;
  double blocks = 0;
  workload.clusters = 0;
  workload.dispatch_interval /= std::exchange(workload.cluster_size, 1);
  workload.has_waits = false;
  workload.microseconds = 0;
  for (LikeClusters& run : workload.runs) {
    const double fixed = std::min(least, run.alone);
    blocks += static_cast<double>(run.count) * of_cluster;
    run.count = std::llround(blocks) - workload.clusters;
    workload.clusters += run.count;
    run.alone = fixed + (run.alone - fixed) / pieces;
    run.busy /= pieces;
    run.drain /= std::sqrt(pieces);
    for (double& time : run.holds) time /= of_cluster;
    run.holds_gpc /= of_cluster;
    run.successes /= of_cluster;
    run.end_mark = run.first_mark;
  }
}

}  // namespace smsp::grid
