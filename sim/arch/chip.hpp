// The GPU around its SMs, as data. docs/h100-chip.md says how the values act.
#pragma once

#include <cstdint>
#include <vector>

namespace smsp {

class Values;

/// How the clock falls below its ceiling. A load is in MHz, as a mean over all SMs; each class of opcodes has its own.
struct ClockDroop {
  int bf16_percent = 100;  ///< of the load of a matrix instruction, if these are its operands
  int tf32_percent = 100;
  int l2_byte_tenths = 0;      ///< the load of a byte in each cycle between L2 and each SM
  int device_byte_tenths = 0;  ///< likewise of device memory
  int settled_from = 0;        ///< the load that the voltage regulator makes up for
  int gentle_from = 0;    ///< from this load on, the settled clock already falls with the slope of `at_first_percent`
  int at_first_from = 0;  ///< as `settled_from`, before it has settled
  int at_first_percent = 0;  ///< of the load beyond that, by which the clock falls until then
  int settling_microseconds = 0;
};

struct Chip {
  std::vector<int> gpcs;  ///< the SMs of each. Those that are left over take no cluster of more than two blocks
  int l2_halves = 1;      ///< each keeps a copy of the other's lines that its SMs use
  int l2_ways = 16;
  int l2_dirty_ways = 8;        ///< one more dirty line in a set makes the oldest go to device memory
  int merge_window = 0;         ///< cycles within which the SMs of a GPC share one answer of L2
  int update_cycles = 0;        ///< for which an atomic or a reduction holds the slice of L2 that has its line
  int update_float_tenths = 0;  ///< likewise for each lane, where the lanes of a warp meet at one address
  int update_integer_tenths = 0;
  int launch_nanoseconds = 0;  ///< what a profiler's duration adds to the cycles of the SM that ends last
  /// The last SM ends after the others by this many times the root of the cycles that one block waits for memory.
  int block_spread = 0;
  /// What a write costs, against one of an orderly sweep, once the resident blocks write to `scattered_write_bytes`.
  int scattered_write_percent = 100;
  int scattered_write_bytes = 1;
  int fixed_clock_mhz = 0;  ///< as when the clock is locked; 0: it follows the load
  bool droops = false;
  ClockDroop droop;

  /// The sets of SMs that each run one cluster of that size at a time, in the order in which they get their first.
  /// Each entry is a set's GPC; the SMs that are left over count as one more.
  [[nodiscard]] std::vector<int> cluster_places(std::uint64_t cluster_size, int sms) const;
};

Chip read_chip(Values& values, int sms, std::int64_t l2_bytes);

}  // namespace smsp
