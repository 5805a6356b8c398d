// What belongs to one host thread, whichever blocks it runs.
#pragma once

#include <exception>

#include "exec/compute/loaded_launch.hpp"
#include "exec/compute/memory/access_log.hpp"

namespace smsp::exec::computing {

/// Thrown by what cannot be done while blocks run side by side, since it cannot be undone.
struct NeedsOrder : std::exception {};

struct Worker {
  struct RegionUse {
    bool is_read = false;
    bool is_written = false;
  };

  explicit Worker(const LoadedLaunch& loaded)
      : launch(loaded),
        latest_regions(loaded.code->operations.size(), &loaded.memory.regions().front()),
        uses(loaded.memory.regions().size()) {}

  const LoadedLaunch& launch;
  std::vector<const Region*> latest_regions;  ///< by instruction: where its next access most likely goes
  std::vector<RegionUse> uses;                ///< by region
  AccessLog* log = nullptr;                   ///< while other workers run too
  std::uint64_t instructions = 0;
  /// Counts what another cluster could notice: writes to global memory, and the ends of warps.
  std::uint64_t changes = 0;
  bool has_read_clock = false;
};

}  // namespace smsp::exec::computing
