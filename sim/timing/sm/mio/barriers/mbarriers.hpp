// mbarriers, and the bulk copies that pay into them. The end of a copy is known when it starts, so a phase is settled
// by the last instruction that it needs, and only its end lies ahead.
#pragma once

#include <vector>

#include "timing/sm/base/memory_op.hpp"
#include "timing/sm/mio/barriers/cluster.hpp"
#include "timing/sm/mio/memory/outer.hpp"

namespace smsp::mio {

class Mbarriers {
 public:
  /// Joins the cluster as its next rank.
  Mbarriers(const Arch& arch, Agenda& agenda, Outer& outer, ClusterLink& cluster);

  void start_block(int slot, BlockName name) { blocks_[slot] = {name}; }

  /// An arrival counts no sooner than `not_before`.
  void signal(int warp, const Step::Details& details, Counters counters, Cycle not_before, Cycle now);
  /// An arrival behind copies that are still queued keeps its phase open, until `resume` says when they land.
  void defer(int warp, const Step::Details& details, Counters counters);
  void resume(int warp, Cycle landed, Cycle now);
  void copy(int warp, const MemoryOp& op, const Step& step, Counters counters, Cycle now);
  /// The read counter falls when the warp's bulk stores have left shared memory.
  void commit(int warp, Counters counters, Cycle now);

  void describe(Description& state) const;

 private:
  struct Sleeper {
    int warp = 0;
    int counter = kNoCounter;
  };
  struct Deferred {
    int warp = 0;
    Step::Details details;
    Counters counters;
  };
  struct Mbarrier {
    std::uint32_t address = 0;
    MbarrierPhase phase;
    std::uint32_t unsized_copy = 0;  ///< the instruction of the last copy whose size was not known
    Cycle due = 0;                   ///< of what this phase has had so far
    Cycle ended = 0;                 ///< the phase before
    std::vector<Sleeper> sleepers;
  };
  struct Block {
    BlockName name;
    std::vector<Mbarrier> mbarriers;
  };

  static Mbarrier& at(Block& block, std::uint32_t address);
  Block& block_of(int warp) { return blocks_[agenda_.warps[warp].block]; }
  Cycle reserve_unit(int warp, int interval, Cycle now);
  void send(int warp, const Step::Details& details, Cycle due, Cycle now);
  void count(Block& block, const Step::Details& details, Cycle due, Cycle now);

  const MbarrierTimes& times_;
  const ClusterTimes& cluster_times_;
  Cycle round_trip_;
  Agenda& agenda_;
  Outer& outer_;
  ClusterLink& cluster_;
  std::vector<Block> blocks_;
  std::vector<Cycle> warp_free_;
  std::vector<Cycle> stores_read_;  ///< by warp
  std::vector<Deferred> deferred_;
  Cycle unit_free_ = 0;
  Cycle peer_copies_free_ = 0;
};

}  // namespace smsp::mio
