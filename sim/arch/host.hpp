// What CUDA events see besides the kernels. These costs belong to the driver and the host more than to the GPU.
#pragma once

namespace smsp {

class Values;

/// Times are in microseconds.
struct HostCosts {
  double between_events = 0;  ///< with nothing between them
  double call = 0;            ///< to queue one piece of work
  double stream_gap = 0;      ///< from the end of one to the start of the next
  double graph_gap = 0;       ///< likewise within a graph
  double transfer_start = 0;
  double streaming_share = 1;  ///< of device memory's peak, for a memset or a copy
  double pinned_bytes_per_microsecond = 1;
  double pageable_bytes_per_microsecond = 1;
};

HostCosts read_host_costs(Values& values);

}  // namespace smsp
