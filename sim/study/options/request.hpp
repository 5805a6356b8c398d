// Parses options that come as text: from the command line, from stored measurements, or in a program's Request.
// Everything here throws InputError.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "smsp/request.hpp"
#include "study/options/query.hpp"

namespace smsp {

/// The lists of a sweep that a KernelRequest has no room for.
struct LaunchLists {
  std::vector<std::string> kernels;
  bool each_kernel = false;
  std::vector<std::string> blocks;  ///< "256" or "16,16"
  std::vector<std::string> grids;   ///< "132" or "12,11"
  std::vector<std::uint32_t> threads;
};

struct SweepRequest {
  Request base;            ///< each setting holds a list: "pipes.alu.lanes=16,32"
  std::vector<int> warps;  ///< none: as `base` says
  std::size_t file = 0;    ///< the file whose warps are swept
  LaunchLists launches;    ///< of the first file, whose arguments may hold lists too
};

/// This also reads the files that arguments name.
Query query_of(const Request& request);

SweepQuery sweep_query_of(SweepRequest request);

}  // namespace smsp
