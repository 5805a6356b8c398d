// The memory side of an SM as data. docs/h100-memory.md says how the values act. Times are in cycles.
#pragma once

#include <cstdint>

namespace smsp {

class Values;

struct LoadStorePath {
  int queue = 1;             ///< entries in each sub-partition
  int register_cycles = 1;   ///< to read one source register
  int wide_hold_tenths = 0;  ///< for which an IMAD.WIDE keeps the queue from reading
  int release = 0;           ///< from the last read until the entry and the read counter are free
  int credits = 1;           ///< entries of the FIFO that all sub-partitions feed
  int credit_delay = 0;
  int interval = 1;         ///< between two accesses that leave that FIFO
  int window = 1;           ///< shared accesses among which the data stage chooses
  int global_window = 1;    ///< hits in L1 among which the data stage chooses
  int warp_interval = 1;    ///< between two wavefronts of one warp; as many warps interleave
  int result = 0;           ///< from the last wavefront to the result
  int global_result = 0;    ///< what L1 adds to that
  int commit = 0;           ///< from closing an empty group of cp.async to its end
  int commit_after = 0;     ///< from a group's last copy to its end
  int thread_index = 1;     ///< for which a read of a thread's index holds the FIFO's head
  int fill_lines = 1;       ///< that a copy which bypasses L1 writes in one wavefront
  int matrix_interval = 1;  ///< between two parts of an LDSM's result
  // No file sets these two. They are zero in an ideal SM.
  int access_cost = 1;    ///< multiplies the cycles that an access needs in the tag stage and the data stage
  int conflict_cost = 1;  ///< multiplies the further wavefronts that its bank conflicts cause
};

struct L1Shape {
  int bytes = 0;  ///< shared memory included
  int tags_per_cycle = 1;
  int store_cycles = 1;  ///< for each line
  int stores_in_flight = 1;
  int ways = 1;
  int candidates = 1;  ///< the line that is replaced is the least recently used of this many, picked at random
  int replay = 0;      ///< cycles of the tag stage, for a load that has to wait for the lines of an earlier miss
};

/// Rates are those of the whole chip, per cycle, but for the SM's own port.
struct OuterMemorySystem {
  int port_bytes = 1;
  int l2_latency = 0;
  int l2_far = 0;     ///< what a line that only the other half holds adds to that
  int l2_atomic = 0;  ///< what an atomic adds to that
  int l2_read_bytes = 1;
  int l2_gpc_bytes = 1;  ///< the most that the SMs of one GPC take in, also of answers that they share
  int l2_write_bytes = 1;
  int l2_update_bytes = 1;  ///< of atomics and reductions
  int l2_requests = 1;
  int l2_write_requests = 1;  ///< the fewest requests that a write takes
  int l2_home_lines = 1;      ///< neighbours that have their home in the same half
  int l2_burst = 0;           ///< how far an SM may run ahead of its share
  int device_latency = 0;
  int device_spread = 0;           ///< lines differ from that mean by up to this much, and by half of `l2_far`
  int device_refresh = 0;          ///< the longest that a read waits for a refresh
  int device_refresh_percent = 0;  ///< of the reads that meet one
  int device_turnaround = 0;       ///< the longest that a read waits for its channel to go back from writing to reading
  int device_turnaround_percent = 1;  ///< writes at this share of the peak rate make 63% of all reads wait for that
  int device_loaded_percent = 100;    ///< of the peak rate, from which on that wait is at its longest
  int device_loaded_turnaround_percent = 100;  ///< that wait, against the one of an idle channel
  int device_bytes = 1;
  // What a program is told of the card.
  int device_mebibytes = 1;
  int device_bus_bits = 1;
  int device_rated_per_mille = 1000;  ///< the peak by its clock and its bus, against `device_bytes`
  int device_write_percent = 100;     ///< what a write costs, against a read
  int device_write_backlog = 0;       ///< cycles by which stores may run ahead of their write-backs
  int device_write_batch = 1;         ///< lines
  int device_channels = 1;
  int device_burst = 0;         ///< how far an SM may run ahead of its share
  int device_bank_lines = 1;    ///< neighbours that lie in the same bank
  int device_write_window = 1;  ///< the rate of writes is a mean over about this many cycles
  int system_latency = 0;
  int bulk_load_bytes = 1;  ///< that one SM's TMA takes in
  int bulk_store_bytes = 1;
  int bulk_requests = 1;  ///< for lines, that one SM's TMA makes
};

struct BarrierTimes {
  int interval = 1;         ///< between two arrivals
  int latency = 0;          ///< from the last one to the release
  int fence = 0;            ///< of a fence that reaches past the SM
  int fence_interval = 0;   ///< between two such fences; the warps that ask in between share the next
  bool holds_warps = true;  ///< in an ideal SM, no warp waits at a block barrier
};

struct MbarrierTimes {
  int arrive_interval = 1;
  int wait_interval = 1;
  int warp_interval = 0;  ///< what one warp adds to both
  int latency = 0;
  int bulk_issue = 0;  ///< until a bulk copy has read its registers
  int bulk_load = 0;   ///< what it adds to a plain load
};

/// Between the SMs of a cluster.
struct ClusterTimes {
  int barrier = 1;  ///< from the last arrival to the release
  int arrival = 0;  ///< what it adds to an arrival that the mbarrier is another block's
  int latency = 0;  ///< what an access takes longer if the shared memory is another block's
  int bytes = 1;    ///< that one SM moves in a cycle
  int cancel = 0;   ///< from asking for the work of a cluster that has not started until the answer
};

struct WgmmaTimes {
  int queue = 1;  ///< in each sub-partition
  int arrive = 0;
  int latency = 0;           ///< beyond the cycles that its columns take
  int register_latency = 0;  ///< in place of `latency`, if the first operand is in registers
  int least_interval = 1;
  int drain = 0;               ///< from freeing its queue entry to its end, beyond its columns
  int column_lanes = 1;        ///< of its pipe, which each column of the result holds for a cycle
  int lanes_without_pipe = 1;  ///< where its class names no pipe
};

/// An MMA's columns take as long as a wgmma's.
struct Tcgen05Times {
  int queue = 1;    ///< in each sub-partition
  int issue = 1;    ///< until an instruction has read its registers
  int latency = 0;  ///< beyond the cycles that an MMA's columns take, and the reading of A
  int pair = 0;     ///< what it adds to that to run on two SMs
  int least_interval = 1;
};

struct MemorySystem {
  std::int64_t l2_bytes = 0;
  int l2_slices = 1;
  LoadStorePath load_store;
  L1Shape l1;
  OuterMemorySystem outer;
  BarrierTimes barrier;
  MbarrierTimes mbarrier;
  ClusterTimes cluster;
  WgmmaTimes wgmma;
  Tcgen05Times tcgen05;
};

MemorySystem read_memory_system(Values& values, int clock_mhz);

}  // namespace smsp
