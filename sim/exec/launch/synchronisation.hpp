// The barriers and mbarriers of one cluster, as its warps are executed.
//
// Each warp has a rough serial time, which a wait moves up to that of the last warp it waited for. These times only put
// the cluster's accesses and tickets in a plausible order among those of the other clusters.
#pragma once

#include <array>
#include <vector>

#include "exec/launch/side_effect.hpp"
#include "exec/phases.hpp"

namespace smsp::exec {

class Synchronisation {
 public:
  Synchronisation(int blocks, int warps_per_block);

  /// Returns the parity of an mbarrier's current phase.
  [[nodiscard]] Word parity(int rank, Word address) const;

  [[nodiscard]] Word phases_ended(int rank, Word address) const;
  /// Warps are numbered through the cluster. Whether one stands at a block barrier or at the cluster barrier.
  [[nodiscard]] bool holds(int warp) const {
    return warps_[warp].barrier != kNoBarrier || warps_[warp].is_ahead || warps_[warp].is_patient;
  }
  [[nodiscard]] std::int64_t serial_time(int warp) const { return warps_[warp].serial_time; }
  /// Counts the arrivals and exits so far, so that a deadlock can be told from slow progress.
  [[nodiscard]] std::uint64_t changes() const { return changes_; }

  /// The warp has made a step that took `cycles`, and whose last instruction has that kind of side effect.
  void take(int warp, SideEffect::Kind kind, const Step::Details& details, std::int64_t cycles);

  /// The warp has come to a wgmma, which it can run only together with the rest of its warpgroup. Kernels rely on that:
  /// often just one of the four warps hands a stage back to the producer.
  void meet_warpgroup(int warp);
  /// Stops keeping the warps of a warpgroup in step. Returns whether that frees one.
  bool let_warps_run_ahead();

  /// A warp that has started a copy or a commit stops after each wait until no other can go on. Otherwise it could end
  /// two phases of an mbarrier before a warp that only watches has seen the first. Returns whether this frees one.
  bool end_patience();

 private:
  static constexpr int kBlockBarriers = 16;
  static constexpr int kWarpgroupWarps = 4;
  static constexpr int kNoBarrier = -1;
  static constexpr int kClusterBarrier = kBlockBarriers;

  struct Member {
    std::int64_t serial_time = 0;
    int barrier = kNoBarrier;
    std::int64_t arrived_in = ClusterPhase::kNotArrived;
    std::int64_t meetings = 0;  ///< its arrivals at wgmmas, and at barriers for four warps
    bool is_ahead = false;      ///< it has more meetings than another warp of its warpgroup
    bool has_started_work = false;
    bool is_patient = false;
  };
  struct Barrier {
    int arrived = 0;
    int needed = 0;  ///< warps; 0: all that still run
    std::int64_t serial_time = 0;
  };
  struct Mbarrier {
    Word address = 0;
    MbarrierPhase phase;
    std::int64_t serial_time = 0;
    std::int64_t ended = 0;  ///< the serial time of the phase before
  };
  struct Block {
    int running = 0;
    std::array<Barrier, kBlockBarriers> barriers{};
    std::vector<Mbarrier> mbarriers;
  };

  Mbarrier& mbarrier_at(int rank, Word address);
  void signal(int warp, const Step::Details& details);
  void end_warp(int warp);
  void release_if_complete(int rank, int number);
  void release_cluster_if_complete();
  void release(int first_warp, int end_warp, int barrier, std::int64_t serial_time);

  int warps_per_block_;
  std::vector<Member> warps_;
  std::vector<Block> blocks_;
  ClusterPhase cluster_;
  std::int64_t cluster_time_ = 0;
  std::uint64_t changes_ = 0;
  bool keeps_warpgroups_in_step_ = true;
};

}  // namespace smsp::exec
