#include "study/scenario/overlap.hpp"

#include <algorithm>

#include "timing/chip/queue.hpp"

namespace smsp {

Load load_of(const MemoryTransfer& transfer, const Arch& arch) {
  using Side = MemoryTransfer::Side;
  const HostCosts& costs = arch.host;
  const auto bytes = static_cast<double>(transfer.bytes);
  const auto touches = [&](Side side) { return transfer.from == side || transfer.to == side; };
  const auto over_link = [&](double start, double bytes_per_microsecond) {
    const grid::Link link = transfer.to == Side::device ? grid::Link::to_device : grid::Link::to_host;
    return grid::copy_workload(link, start + bytes / bytes_per_microsecond, bytes, arch);
  };
  if (touches(Side::managed)) return over_link(costs.page_fault, costs.managed_bytes_per_microsecond);
  if (touches(Side::pageable)) return over_link(costs.link_start, costs.pageable_bytes_per_microsecond);
  if (touches(Side::pinned)) return over_link(costs.link_start, costs.pinned_bytes_per_microsecond);
  const double moved = transfer.from ? 2 * bytes : bytes;
  const double rate = costs.streaming_share * arch.memory.outer.device_bytes * arch.clock_mhz;
  return grid::filling_workload(costs.transfer_start + moved / rate, moved, arch);
}

Load load_of(const LibraryCall& call, const Arch& arch) {
  const double microseconds = call.microseconds().value_or(0);
  double bytes = 0;
  for (const Buffer& buffer : call.buffers) bytes += static_cast<double>(buffer.bytes.value_or(0));
  return microseconds > 0 ? grid::filling_workload(microseconds, bytes, arch) : nullptr;
}

double traced_gap_after(const Load& load, const Arch& arch) {
  if (load == nullptr) return arch.host.traced_stream_gap;
  double microseconds = 0;
  for (const grid::LikeClusters& run : load->runs)
    microseconds += static_cast<double>(run.count) * run.holds[grid::Bound::device_memory];
  const double bytes = microseconds * arch.clock_mhz * arch.memory.outer.device_bytes;
  return arch.host.traced_stream_gap +
         arch.host.after_l2_flush * std::min(bytes / static_cast<double>(arch.memory.l2_bytes), 1.0);
}

void let_last_overlap(std::vector<grid::Operation>& operations) {
  grid::Operation& last = operations.back();
  if (last.after.empty()) return;
  const std::size_t latest = std::ranges::max(last.after);
  const Load& before = operations[latest].workload;
  if (before == nullptr || before->cluster_size == 0) return;
  std::erase(last.after, latest);
  last.overlaps = latest;
}

}  // namespace smsp
