// wgmma. Each of a warpgroup's four warps queues its quarter of an MMA for its own sub-partition's tensor core.
#pragma once

#include <vector>

#include "timing/sm/base/memory_op.hpp"
#include "timing/sm/mio/agenda.hpp"
#include "timing/sm/mio/notice.hpp"

namespace smsp::mio {

class Warpgroups {
 public:
  Warpgroups(const Arch& arch, Agenda& agenda);

  void start_warp(int warp);
  /// A wgmma waits until its whole warpgroup has arrived and the queue has room. A wait_group waits for its groups.
  [[nodiscard]] std::optional<Stall> refusal(int warp, const MemoryOp& op) const;
  void issue(int warp, const MemoryOp& op, Counters counters, Cycle now);
  /// Takes the events that `issue` has put on the agenda.
  void note(const Event& event);

  /// The running warps of this one's warpgroup, itself among them.
  [[nodiscard]] const std::vector<int>& mates(int warp) const { return members_[warp].mates; }

  /// What the sub-partition is told when a wgmma starts.
  [[nodiscard]] Notice wgmmas_from(const Event& start) const;

  void describe(Description& state) const;

  std::uint64_t busy_cycles = 0;

 private:
  struct Member {
    std::vector<int> mates;
    std::int64_t arrivals = 0;
    std::int64_t arrivals_seen = 0;  ///< by its mates
    int groups = 0;                  ///< committed and in flight
  };

  struct Core {
    int queued = 0;
    Cycle free = 0;     ///< for the next wgmma to start
    Cycle drained = 0;  ///< the last one has written its sums
  };

  void multiply(int warp, const MemoryOp& op, Counters counters, Cycle now);

  const WgmmaTimes& times_;
  int lanes_;
  int wavefront_cost_;
  Agenda& agenda_;
  std::vector<Member> members_;
  std::vector<Core> cores_;
};

}  // namespace smsp::mio
