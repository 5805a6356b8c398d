// Lower bounds on a loop's cycles per iteration, found from its code without simulating it.
#pragma once

#include <string>
#include <vector>

#include "arch/arch.hpp"
#include "sass/isa/workload.hpp"

namespace smsp {

struct Bound {
  std::string resource;  ///< issue, pipe.NAME, register_ports, dependencies, or stall_counts for one warp's own pace
  double cycles = 0;     ///< for all the warps to go through one iteration
};

struct CycleLink {
  int instruction = 0;  ///< an index in the program
  int latency = 0;      ///< from its issue to that of the next link, which needs its result
};

struct Bounds {
  std::vector<Bound> bounds;  ///< the largest first; none is 0
  /// The slowest chain of results that leads back to its own start, in a later iteration. It is empty if there is none.
  std::vector<CycleLink> critical_cycle;
  int cycle_iterations = 0;  ///< the iterations that one pass through that chain spans
};

/// Every instruction must have a known opcode and a control code. A latency counts only as far as the codes enforce
/// it. Each bound holds in the steady state, so a run of n iterations takes at least n - max(cycle_turns, 1) times it.
Bounds bounds_of(const Program& program, const Script& script, const Arch& arch);

}  // namespace smsp
