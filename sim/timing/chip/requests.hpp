// What reaches L2 from a whole grid, for the sampled lines and in the order of the schedule. L1 has answered the rest,
// and the SMs of a GPC that ask for a line together share one request.
#pragma once

#include "timing/chip/l2_cache.hpp"
#include "timing/chip/schedule.hpp"

namespace smsp::grid {

struct L2Request {
  L2Cache::Access access;
  std::uint32_t instruction = 0;
  std::uint32_t lot = 0;  ///< seeds the half of L2 that its cluster lands at; 0 keeps that of `access`
};

/// Sampled sectors of one instruction.
struct Demand {
  double touched = 0;          ///< before L1
  double asked = 0;            ///< by the SMs
  double in_pairs = 0;         ///< by the SMs, in the pairs that device memory would move
  double delivered = 0;        ///< to the SMs, with the copies of a multicast
  double delivered_lines = 0;  ///< that those sectors come in
  double sent = 0;             ///< to L2, after merging
};

/// The requests of some of the executed clusters.
struct Window {
  std::vector<L2Request> requests;
  std::vector<Demand> demand;    ///< by instruction
  double sectors = 0;            ///< that its clusters touch, before L1 and with no sampling
  double reads_of_hot_line = 0;  ///< the requests for each line of the range that is read the most
  std::uint64_t lines = 0;       ///< that its requests are for
};

/// Those of one stretch of the grid. One that was executed whole has only `first`. Of a larger one, `steady` is the
/// second half of its head, which also stands for all later clusters, and `last` is its tail, which only shows what the
/// launch leaves in L2.
struct Requests {
  Window first;
  Window steady;
  Window last;
  double sectors = 0;  ///< of the whole stretch
  double stored_sectors = 0;
  double fresh_stores = 1;  ///< the share of the stores of `steady` that are the first to their sectors

  // Where the later clusters repeat `steady`, further and further on.
  double repeats = 0;
  std::vector<double> lines_further;  ///< each time, by instruction

  // Where only the first part of each cluster was executed.
  double depth = 1;       ///< the part of each cluster that was executed
  double growth = 1;      ///< the lines of a whole cluster over those of that part
  Window late;            ///< the reads of the samples, in the phases that those parts never reached
  double late_share = 1;  ///< of the clusters, that are among those samples
  std::vector<double> sectors_by_instruction;  ///< of the whole stretch
};

/// By stretch.
std::vector<Requests> requests_of(const Survey& survey, const Schedule& schedule, const PreparedLaunch& launch,
                                  const Arch& arch);

}  // namespace smsp::grid
