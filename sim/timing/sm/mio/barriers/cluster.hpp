// What joins the SMs of a cluster: the ways to each other's mbarriers and tensor cores, and the cluster barrier.
#pragma once

#include <map>
#include <vector>

#include "arch/arch.hpp"
#include "exec/phases.hpp"
#include "timing/sm/mio/agenda.hpp"

namespace smsp::mio {

class Mbarriers;
class Tcgen05;

/// The n-th block of a job. Those with the same name on the SMs of a cluster belong together.
struct BlockName {
  int job = -1;
  std::uint64_t number = 0;

  auto operator<=>(const BlockName&) const = default;
};

/// Times are those of all its SMs, which run in step.
class ClusterLink {
 public:
  explicit ClusterLink(const ClusterTimes& times) : times_(times) {}

  void start_block(BlockName block, int warps) { barriers_[block].phase.running += warps; }
  /// `arrived_in` is the warp's own note of its last arrival.
  void arrive(BlockName block, std::int64_t& arrived_in, Cycle now);
  /// Returns whether the warp is held. If so, it gets Event::Kind::unheld on its SM's agenda.
  bool wait(BlockName block, std::int64_t arrived_in, Agenda& agenda, int warp, Cycle now);
  void end_warp(BlockName block, std::int64_t arrived_in, Cycle now);

  std::vector<Mbarriers*> mbarriers;  ///< by rank
  std::vector<Tcgen05*> tcgen05;      ///< by rank

 private:
  struct Barrier {
    ClusterPhase phase;
    Cycle released = 0;  ///< the phase before
    std::vector<std::pair<Agenda*, int>> waiting;
  };

  void release_if_complete(Barrier& barrier, Cycle now) const;

  const ClusterTimes& times_;
  std::map<BlockName, Barrier> barriers_;
};

}  // namespace smsp::mio
