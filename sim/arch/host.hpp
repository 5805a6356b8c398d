// What a program's clocks see besides the kernels. These costs belong to the driver and the host more than to the GPU.
#pragma once

namespace smsp {

class Values;

/// Times are in microseconds.
struct HostCosts {
  // How long the host's calls take.
  double call = 0;  ///< a launch, a memset, or a copy within the device
  double copy_call = 0;
  double event_call = 0;
  double graph_call = 0;
  double graph_branch = 0;  ///< more, for each branch after the first
  double query = 0;         ///< or a synchronisation that has nothing to wait for
  double allocation = 0;    ///< or a free, of memory that takes pages of its own
  double module_load = 0;   ///< at a module's first use
  double kernel_load = 0;   ///< at a kernel's first use
  double kib_of_code = 0;   ///< more, for each KiB of that kernel
  double stack_growth = 0;  ///< more, if its threads need more local memory than any before

  // What lies between operations.
  double round_trip = 0;         ///< for an operation to reach an idle GPU, and for its end to reach the host
  double between_events = 0;     ///< from the end of an operation to an event
  double stream_gap = 0;         ///< from the end of one to the start of the next
  double graph_gap = 0;          ///< from the end of a graph's node to the start of the next
  double traced_stream_gap = 0;  ///< as a profiler shows it
  double after_l2_flush = 0;     ///< what that gap grows by after a launch that has replaced all of L2
  double traced_graph_gap = 0;   ///< as a profiler shows it
  double host_function = 0;

  // Copies and memsets.
  double transfer_start = 0;   ///< within the device
  double link_start = 0;       ///< to or from the host
  double page_fault = 0;       ///< of managed memory
  double streaming_share = 1;  ///< of device memory's peak
  double pinned_bytes_per_microsecond = 1;
  double pageable_bytes_per_microsecond = 1;
  double managed_bytes_per_microsecond = 1;
};

HostCosts read_host_costs(Values& values);

}  // namespace smsp
