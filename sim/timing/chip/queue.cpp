#include "timing/chip/queue.hpp"

#include <algorithm>

namespace smsp::grid {
namespace {

/// No more than the whole duration, since a part of the bytes may stay in L2.
double device_microseconds(double bytes, double duration, const Arch& arch) {
  return std::min(bytes / arch.memory.outer.device_bytes / arch.clock_mhz, duration);
}

}  // namespace

std::shared_ptr<const Workload> copy_workload(Link link, double microseconds, double device_bytes, const Arch& arch) {
  LikeClusters copy;
  copy.holds[link == Link::to_device ? Bound::link_to_device : Bound::link_to_host] = microseconds;
  copy.holds[Bound::device_memory] = device_microseconds(device_bytes, microseconds, arch);
  return std::make_shared<const Workload>(
      Workload{.runs = {copy}, .clusters = 1, .cluster_size = 0, .microseconds = microseconds});
}

std::shared_ptr<const Workload> filling_workload(double microseconds, double device_bytes, const Arch& arch) {
  // Other work hides a launch's own cost, but not the time in which an SM passes from one block to the next.
  const LaunchTimes& times = arch.front.launch;
  const double turnaround = 1.0 * (times.turnaround + times.traced_turnaround) / arch.clock_mhz;
  const double setup = std::clamp(arch.chip.launch_nanoseconds / 1000.0 - turnaround, 0.0, microseconds / 2);
  const double running = microseconds - setup;
  LikeClusters blocks{.count = static_cast<std::uint64_t>(arch.sms), .alone = running, .busy = running};
  blocks.holds[Bound::device_memory] = device_microseconds(device_bytes, running, arch) / arch.sms;
  return std::make_shared<const Workload>(
      Workload{.runs = {blocks}, .clusters = blocks.count, .setup = setup, .microseconds = microseconds});
}

}  // namespace smsp::grid
