// The workloads of operations that have no code, for run_queue. Each takes `microseconds` with the GPU to itself.
#pragma once

#include "timing/chip/simulation.hpp"

namespace smsp::grid {

enum class Link : std::uint8_t { to_device, to_host };

/// A copy between the host and the device. It needs no SM, and holds its direction of the link until it is done.
std::shared_ptr<const Workload> copy_workload(Link link, double microseconds, double device_bytes, const Arch& arch);

/// Work that keeps all SMs busy, and moves that many bytes in device memory: a library call, a memset, or a copy within
/// the device.
std::shared_ptr<const Workload> filling_workload(double microseconds, double device_bytes, const Arch& arch);

}  // namespace smsp::grid
