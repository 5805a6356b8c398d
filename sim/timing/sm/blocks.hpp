// Admits blocks as the SM has room for them, and takes back what they held.
#pragma once

#include <random>
#include <span>
#include <vector>

#include "timing/sm/sub_partition/sub_partition.hpp"

namespace smsp {

class Blocks {
 public:
  /// `cluster` holds those of all SMs that run in step, by rank. This one joins it as the next.
  Blocks(SmContext& sm, std::span<SubPartition> sub_partitions, std::vector<Blocks*>& cluster, std::uint64_t phase);

  /// Starts all blocks that fit, the jobs in turn.
  void admit(Cycle now);
  /// Ends the warps in SmContext::ended. Their slots and registers are free only once their whole block has ended.
  void retire(Cycle now);

  [[nodiscard]] bool all_done() const { return resident_ == 0 && sm_.jobs_waiting == 0; }
  /// Changes whenever a warp comes or goes.
  [[nodiscard]] std::uint64_t turnover() const { return turnover_; }
  void describe(Description& state) const;

 private:
  struct Block {
    int job = 0;
    int warps = 0;                    ///< that still run; 0 in a free slot
    std::vector<int> sub_partitions;  ///< of all its warps
  };

  struct Load {
    int warps = 0;
    int registers = 0;
  };

  bool try_admit(int job, Cycle now);
  [[nodiscard]] std::vector<int> deal(const Job& job) const;
  void start_block(int job, std::span<const int> sub_partitions, Cycle now);
  void start_warp(const WarpId& id, int block_slot, Cycle at);

  SmContext& sm_;
  const Arch& arch_;
  std::span<SubPartition> sub_partitions_;
  std::vector<Blocks*>& cluster_;
  int rank_;
  std::vector<Block> blocks_;
  std::vector<Load> loads_;              ///< by sub-partition
  std::vector<std::uint64_t> admitted_;  ///< by job
  std::vector<Cycle> next_block_;        ///< by job
  int shared_bytes_ = 0;
  int barriers_ = 0;
  int tensor_columns_ = 0;
  int resident_ = 0;  ///< blocks
  int next_job_ = 0;
  int next_sub_partition_ = 0;
  Cycle launcher_free_ = 0;
  std::uint64_t turnover_ = 0;
  bool staggered_;
  std::mt19937_64 offsets_;
};

}  // namespace smsp
