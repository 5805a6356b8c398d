// What reaches L2 from a whole grid, for the sampled lines and in the order of the schedule. L1 has answered the rest,
// and the SMs of a GPC that ask for a line together share one request.
#pragma once

#include "timing/chip/l2_cache.hpp"
#include "timing/chip/schedule.hpp"

namespace smsp::grid {

struct L2Request {
  L2Cache::Access access;
  std::uint32_t instruction = 0;
};

/// Sampled sectors of one instruction.
struct Demand {
  double asked = 0;      ///< by the SMs
  double in_pairs = 0;   ///< likewise, but as device memory would move them
  double delivered = 0;  ///< to the SMs, with the copies of a multicast
  double sent = 0;       ///< to L2, after merging
};

/// A stretch of the launch.
struct Phase {
  std::vector<L2Request> requests;
  std::vector<Demand> demand;  ///< by instruction
  double sectors = 0;          ///< that its clusters touch, before L1 and with no sampling
};

/// A grid that was executed whole has only `first`. Of a larger one, `steady` is the second half of the survey's head,
/// which also stands for all later clusters, and `last` is its tail, which only shows what the launch leaves in L2.
struct Requests {
  Phase first;
  Phase steady;
  Phase last;
  double sectors = 0;  ///< of the whole grid
  double stored_sectors = 0;
  double depth = 1;  ///< as in the survey
};

Requests requests_of(const Survey& survey, const Schedule& schedule, const PreparedLaunch& launch, const Arch& arch);

}  // namespace smsp::grid
