// One kernel, ready for the model.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "exec/footprint.hpp"
#include "exec/path.hpp"
#include "timing/sm/base/op.hpp"
#include "timing/sm/base/stall.hpp"

namespace smsp {

/// What L2 does with the reads of one instruction, on average over the whole grid.
struct L2Service {
  float miss_rate = 0;  ///< the sectors fetched from device memory for each that is asked for; over 1 with prefetches
  float far_rate = 0;   ///< the share of the lines that come from the other half of L2
  float sharers = 1;    ///< SMs that ask for a line at the same time, and get one answer

  bool operator==(const L2Service&) const = default;
};

/// What the rest of the GPU means to one SM.
struct Surroundings {
  std::vector<L2Service> l2;        ///< by instruction; if empty, everything hits
  float write_backs_per_store = 0;  ///< dirty sectors that go on to device memory, for each that is stored
  float write_backs_per_miss = 0;   ///< more of them, left by earlier launches, for each sector that is fetched
  float write_cost = 1;  ///< over 1 where the writes of the whole GPU are scattered over the pages of device memory
  int busy_sms = 1;
  /// By block: the traffic of all SMs over that of this one, from the block's start on. If empty, `busy_sms`.
  std::vector<float> competitors;
  double clock_share = 1;  ///< the share of its full clock at which the SM runs, while device memory keeps its own

  bool operator==(const Surroundings&) const = default;
};

struct Job {
  std::vector<Op> ops;       ///< one for each instruction of the program
  std::uint64_t blocks = 1;  ///< those that this SM runs
  BlockFootprint block;
  int blocks_at_once = 0;    ///< fewer than would fit; 0: no such limit
  int sub_partitions = 0;    ///< a block's warps are dealt over this many; 0: all
  bool warps_alike = false;  ///< each of those sub-partitions gets as many, and all take the same path
  bool launched = false;     ///< pays for the launch, and starts with cold constants and a cold L0 and L1
  bool cold_code = false;    ///< other kernels have pushed its code out of the SM's instruction caches
  bool traced = false;       ///< a profiler is timing the launch, which delays each block's start
  int ranks = 1;             ///< SMs that run side by side, since the blocks of its clusters interact
  Surroundings surroundings;

  /// Makes the path of one warp of the n-th block on the SM with that rank.
  std::function<std::unique_ptr<Path>(std::uint64_t block, int warp, int rank)> path;
  /// If set, hears when the first SM has room for its n-th block.
  std::function<void(std::uint64_t block, Cycle)> admitted;
};

}  // namespace smsp
