// One kernel, ready for the model.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "model/op.hpp"
#include "model/path.hpp"

namespace smsp {

/// What one block takes from the SM, rounded up as the hardware allots it.
struct BlockFootprint {
  int warps = 1;
  int registers_per_warp = 0;
  int shared_bytes = 0;
};

struct Job {
  std::vector<Op> ops;       ///< one for each instruction of the program
  std::uint64_t blocks = 1;  ///< those that this SM runs
  BlockFootprint block;
  int sub_partitions = 0;    ///< a block's warps are dealt over this many; 0: all
  bool warps_alike = false;  ///< each of those sub-partitions gets as many, and all take the same path
  bool launched = false;     ///< pays for the launch and starts with cold caches
  double l2_hit_rate = 1;    ///< of the sectors that miss L1
  double l2_write_back = 0;  ///< the share of stored sectors that go on to device memory
  double l2_sharers = 1;     ///< SMs that read each sector at the same time as this one
  int busy_sms = 1;          ///< SMs that share L2 and device bandwidth with this one

  /// Makes the path of one warp of this SM's n-th block.
  std::function<std::unique_ptr<Path>(std::uint64_t block, int warp)> path;
};

}  // namespace smsp
