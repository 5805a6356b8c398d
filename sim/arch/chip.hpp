// The GPU around its SMs, as data. docs/h100-chip.md says how the values act.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace smsp {

class Values;
struct MemorySystem;

/// How the clock falls below its ceiling. A load is in MHz, as a mean over all SMs; each class of opcodes has its own.
struct ClockDroop {
  int bf16_percent = 100;  ///< of the load of a matrix instruction, if these are its operands
  int tf32_percent = 100;
  int l2_byte_tenths = 0;      ///< the load of a byte in each cycle between L2 and each SM
  int device_byte_tenths = 0;  ///< the load of a byte of device memory in each cycle, for each SM
  int settled_from = 0;        ///< the load that the voltage regulator makes up for
  int gentle_from = 0;    ///< from this load on, the settled clock already falls with the slope of `at_first_percent`
  int at_first_from = 0;  ///< as `settled_from`, before it has settled
  int at_first_percent = 0;  ///< of the load beyond that, by which the clock falls until then
  int settling_microseconds = 0;
  int shared_path_percent = 0;  ///< of the load of a byte from L2: the part that all SMs which share the answer share
  int lowest_percent = 1;       ///< of the ceiling
  /// A run takes the clock of this many cycles for each 100 of the tensor pipe, since it cannot know its own length.
  int first_guess_percent = 100;
  /// How a launch is timed, and no property of the GPU: so many like ones come just before the one that counts.
  int launches_before_tenths = 0;
};

/// What a card draws, and the most that it may. The loads are those of ClockDroop.
struct PowerLimit {
  int watts = 0;                   ///< 0: no limit is modelled
  int bus_bit_milliwatts = 0;      ///< all that depends on neither the SMs' clock nor the traffic, by the card's size
  int device_byte_picojoules = 0;  ///< to move a byte to or from device memory
  int idle_load = 0;               ///< of an SM that has warps, and issues nothing
  int load_femtojoules = 0;        ///< of a load of 1, in one cycle of one SM at 1 V
  // The voltage is at its floor up to one clock, and rises in a straight line from there.
  int floor_millivolts = 1;
  int floor_mhz = 1;
  int millivolts_per_ghz = 0;
};

/// The cycles between two successes of compare-and-swap on one word of shared memory. With more warps, one of them has
/// read the new value sooner.
struct SharedSwap {
  int alone = 0;
  int crowded = 0;
  int crowd = 1;  ///< the warps from which on it is crowded

  [[nodiscard]] double cycles(int warps) const { return std::lerp(alone, crowded, std::min(1.0 * warps / crowd, 1.0)); }
};

struct Chip {
  std::vector<int> gpcs;  ///< the SMs of each. Those that are left over take no cluster of more than two blocks
  int left_over_turn_percent = 100;  ///< of a round of the dispatcher, after which it returns to left-over SMs
  int l2_halves = 1;                 ///< each keeps a copy of the other's lines that its SMs use
  int l2_ways = 1;
  int l2_dirty_ways = 1;     ///< one more dirty line in a set makes the oldest go to device memory
  int l2_stray_percent = 0;  ///< of the lines, that go to a random set while the others spread evenly
  int merge_window = 0;      ///< cycles within which the SMs of a GPC share one answer of L2
  int l2_slices = 1;
  int slice_lines = 1;          ///< neighbours that lie in one slice of L2
  int update_cycles = 0;        ///< for which an atomic or a reduction on a whole line holds its slice of L2
  int update_float_tenths = 0;  ///< of a cycle for each lane, where floating-point atomics meet at one address
  int update_integer_tenths = 0;
  int update_miss_cycles = 0;  ///< what one that misses adds, in a slice whose queue is always full
  int handover_cycles = 0;     ///< from a store to a flag or a lock until a thread that polls for it goes on
  SharedSwap shared_swap;
  int retry_hundredths = 0;    ///< what each thread that retries a compare-and-swap adds to every success
  int launch_nanoseconds = 0;  ///< what a profiler's duration adds to the cycles of the SM that ends last
  /// The last SM ends after the others by this many times the root of the cycles that one block waits for memory.
  int block_spread = 0;
  int spread_in_l2_percent = 100;  ///< what a wait for L2 counts for there, against one for device memory
  /// Blocks that started together lie within this many times the root of the cycles so far.
  int drift_alone = 0;           ///< if each has an SM to itself
  int drift_competing = 0;       ///< if several share one
  int unknown_tile_sharers = 1;  ///< SMs that share an answer of L2, where a tensor map is not known
  int reachable_percent = 100;   ///< of its peak: what a unit reaches in a well-tuned kernel
  /// What a write costs, against one of an orderly sweep, once the resident blocks write to `scattered_write_bytes`.
  int scattered_write_percent = 100;
  int scattered_write_bytes = 1;
  int fixed_clock_mhz = 0;  ///< as when the clock is locked; 0: it follows the load
  bool droops = false;
  ClockDroop droop;
  PowerLimit power;

  /// The sets of SMs that each run one cluster of that size at a time, in the order in which they get their first.
  /// Each entry is a set's GPC; the SMs that are left over count as one more.
  [[nodiscard]] std::vector<int> gpcs_of_sm_groups(std::uint64_t cluster_size, int sms) const;
};

Chip read_chip(Values& values, int sms, const MemorySystem& memory);

}  // namespace smsp
