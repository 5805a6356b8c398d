// What brings instructions and warps to the schedulers, as data. Times are in cycles.
#pragma once

namespace smsp {

class Values;

/// A cache of instructions that the sub-partitions share.
struct InstructionLevel {
  int bytes = 0;
  int ways = 1;
  int latency = 0;
  int line_tenths = 0;  ///< tenths of a cycle between two lines that it hands on
};

struct InstructionFetch {
  int line_bytes = 128;
  int l0_bytes = 0;
  int prefetch = 0;      ///< lines ahead of the one that a warp is in
  int launch_bytes = 0;  ///< from a kernel's start, which its launch brings into `l1_5`
  int ahead_bytes = 0;   ///< how far `l1_5` fetches ahead in the rest of the code
  int cold_latency = 0;  ///< of code that has to come from device memory
  InstructionLevel l1;
  InstructionLevel l1_5;
  InstructionLevel l2;  ///< holds everything
};

struct BranchTimes {
  int taken = 0;      ///< from issue to the target's issue
  int resolving = 0;  ///< the part of that, from its dispatch on, which shows as branch_resolving
  int next_line = 0;  ///< from the target's line to the one after it
  int diverge = 0;    ///< as `taken`, when the lanes split
  int resume = 0;     ///< and when the warp turns to lanes that it had set aside
  int port = 0;       ///< for which a taken branch holds the fetch port that a sub-partition's warps share
  int port_wait = 0;  ///< the longest that another waits for it
};

/// The timer that ends a NANOSLEEP.
struct SleepTimer {
  int tick_nanoseconds = 1;
  int tick_cycles = 1;
};

struct LaunchTimes {
  int start = 0;              ///< until the first warp
  int warp_interval = 0;      ///< between two warps
  int block_tenths = 0;       ///< tenths of a cycle between two blocks, on the whole chip
  int turnaround = 0;         ///< from the end of a block to the first warp of the next
  int traced_turnaround = 0;  ///< what a profiler adds to that
  int constant_miss = 0;      ///< the first use of a line of constants as an operand
  int constant_load_miss = 0;
  int constant_line_bytes = 64;
};

struct FrontEnd {
  InstructionFetch fetch;
  BranchTimes branch;
  SleepTimer sleep;
  LaunchTimes launch;
};

FrontEnd read_front_end(Values& values, int clock_mhz);

}  // namespace smsp
