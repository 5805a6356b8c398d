#include "timing/sm/blocks.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace smsp {
namespace {

/// Under a phase, each warp starts up to this much later.
constexpr std::uint64_t kLargestOffset = 64;

}  // namespace

Blocks::Blocks(SmContext& sm, std::span<SubPartition> sub_partitions, std::vector<Blocks*>& cluster,
               std::uint64_t phase)
    : sm_(sm),
      arch_(sm.arch),
      sub_partitions_(sub_partitions),
      cluster_(cluster),
      rank_(static_cast<int>(cluster.size())),
      blocks_(arch_.capacity.blocks),
      loads_(arch_.sub_partitions),
      admitted_(sm.jobs.size()),
      next_block_(sm.jobs.size()),
      staggered_(phase != 0),
      offsets_(phase) {
  cluster.push_back(this);
  for (const Job& job : sm.jobs) sm.jobs_waiting += job.blocks > 0 && rank_ < job.ranks ? 1 : 0;
}

void Blocks::admit(Cycle now) {
  const int jobs = static_cast<int>(admitted_.size());
  for (int refusals = 0; refusals < jobs; next_job_ = (next_job_ + 1) % jobs) {
    refusals = try_admit(next_job_, now) ? 0 : refusals + 1;
  }
}

/// The sub-partition of each warp, or nothing if they do not fit. Those that have room take turns.
std::vector<int> Blocks::deal(const Job& job) const {
  const Capacity& capacity = arch_.capacity;
  const int shared_bytes = job.block.carveout_is_preferred ? job.block.carveout : capacity.shared_bytes;
  if (resident_ == capacity.blocks || shared_bytes_ + job.block.shared_bytes > shared_bytes) return {};
  if (job.blocks_at_once > 0 && resident_ >= job.blocks_at_once) return {};
  if (job.block.cluster_size > 1 && resident_ >= capacity.cluster_blocks) return {};
  if (capacity.barriers > 0 && barriers_ + job.block.barriers > capacity.barriers) return {};
  if (tensor_columns_ + job.block.tensor_columns > capacity.tensor_columns) return {};

  const int among = job.sub_partitions > 0 ? job.sub_partitions : arch_.sub_partitions;
  const auto has_room = [&](const Load& load) {
    return load.warps < arch_.capacity.warps / arch_.sub_partitions &&
           load.registers + job.block.registers_per_warp <= arch_.capacity.registers / arch_.sub_partitions;
  };
  std::vector<Load> loads = loads_;
  int next = job.launched ? next_sub_partition_ % among : 0;
  std::vector<int> sub_partitions;
  for (int full = 0; std::ssize(sub_partitions) < job.block.warps; next = (next + 1) % among) {
    if (!has_room(loads[next])) {
      if (++full == among) return {};
      continue;
    }
    full = 0;
    loads[next] = {loads[next].warps + 1, loads[next].registers + job.block.registers_per_warp};
    sub_partitions.push_back(next);
  }
  return sub_partitions;
}

/// The blocks of a cluster start together, once each of its SMs has room.
bool Blocks::try_admit(int job_index, Cycle now) {
  const Job& job = sm_.jobs[job_index];
  if (rank_ >= job.ranks || admitted_[job_index] == job.blocks) return false;
  std::vector<std::vector<int>> sub_partitions;
  for (int rank = 0; rank < job.ranks; ++rank) {
    if (sub_partitions.emplace_back(cluster_[rank]->deal(job)).empty()) return false;
  }
  if (job.admitted) job.admitted(admitted_[job_index], now + sm_.skipped);
  for (int rank = 0; rank < job.ranks; ++rank) cluster_[rank]->start_block(job_index, sub_partitions[rank], now);
  return true;
}

void Blocks::start_block(int job_index, std::span<const int> sub_partitions, Cycle now) {
  const Job& job = sm_.jobs[job_index];
  const auto slot = static_cast<int>(std::ranges::find(blocks_, 0, &Block::warps) - blocks_.begin());
  blocks_[slot] = {job_index, job.block.warps, {sub_partitions.begin(), sub_partitions.end()}};
  shared_bytes_ += job.block.shared_bytes;
  barriers_ += job.block.barriers;
  tensor_columns_ += job.block.tensor_columns;
  ++resident_;
  sm_.mio.start_block(slot, {job_index, admitted_[job_index]});
  const LaunchTimes& times = arch_.front.launch;
  if (job.launched) {
    // After whole rounds one is left out, or the first warp of every block would be on the same sub-partition.
    const bool skips = job.block.warps % arch_.sub_partitions == 0 && admitted_[job_index] + 1 < job.blocks;
    next_sub_partition_ = sub_partitions.back() + (skips ? 2 : 1);
    Cycle& handed_over = next_block_[job_index];
    const int turnaround = times.turnaround + (job.traced ? times.traced_turnaround : 0);
    launcher_free_ = std::max({launcher_free_, handed_over, now + (now == 0 ? times.start : turnaround)});
    // The chip hands out blocks one at a time, to each busy SM in turn.
    handed_over = launcher_free_ + Cycle{times.block_tenths} * job.surroundings.busy_sms / 10;
  }
  for (int warp = 0; warp < job.block.warps; ++warp) {
    Cycle at = now + (now == 0 ? 0 : 1);
    if (job.launched) at = std::max(at, std::exchange(launcher_free_, launcher_free_ + times.warp_interval));
    if (staggered_) at += static_cast<Cycle>(offsets_() % kLargestOffset);
    start_warp({job_index, admitted_[job_index], warp, sub_partitions[warp]}, slot, at);
  }
  if (++admitted_[job_index] == job.blocks) --sm_.jobs_waiting;
}

void Blocks::start_warp(const WarpId& id, int block_slot, Cycle at) {
  const Job& job = sm_.jobs[id.job];
  const std::span<Warp> warps = sub_partitions_[id.sub_partition].warps();
  Warp& warp = *std::ranges::find_if(warps, [](const Warp& each) { return each.path == nullptr; });
  warp = {};
  warp.ops = job.ops.data();
  warp.op = warp.ops;
  warp.slot = static_cast<int>(id.sub_partition * std::ssize(warps) + (&warp - warps.data()));
  warp.block_slot = block_slot;
  warp.seniority = std::accumulate(admitted_.begin(), admitted_.end(), std::uint64_t{0});
  warp.first_line = sm_.offsets[id.job].first_line;
  warp.first_constant = sm_.offsets[id.job].first_constant;
  warp.id = id;
  warp.path = job.path(id.block, id.warp, rank_);
  ++loads_[id.sub_partition].warps;
  loads_[id.sub_partition].registers += job.block.registers_per_warp;
  ++turnover_;
  sm_.mio.start_warp(warp.slot, block_slot, id.warp, id.sub_partition);
  sm_.alarms.set({at, warp.slot, Alarm::kStart});
}

void Blocks::retire(Cycle now) {
  const int slots = arch_.capacity.warps / arch_.sub_partitions;
  for (const int slot : sm_.ended) {
    Warp& warp = sub_partitions_[slot / slots].warps()[slot % slots];
    const BlockFootprint& footprint = sm_.jobs[warp.id.job].block;
    warp.path.reset();
    ++turnover_;
    sm_.counts.jobs[warp.id.job].cycles = now + sm_.skipped;
    if (sm_.laps.pacer == slot) sm_.laps.pacer = Laps::kNobody;
    if (--blocks_[warp.block_slot].warps > 0) continue;
    for (const int sub_partition : blocks_[warp.block_slot].sub_partitions) {
      --loads_[sub_partition].warps;
      loads_[sub_partition].registers -= footprint.registers_per_warp;
    }
    shared_bytes_ -= footprint.shared_bytes;
    barriers_ -= footprint.barriers;
    tensor_columns_ -= footprint.tensor_columns;
    --resident_;
  }
  sm_.ended.clear();
  if (sm_.jobs_waiting > 0) admit(now);
}

/// All else changes only with the turnover.
void Blocks::describe(Description& state) const {
  state.values(turnover_);
  state.time(launcher_free_);
  for (const Cycle handed_over : next_block_) state.time(handed_over);
}

}  // namespace smsp
