// Where the driver puts what in constant bank 0. The code's target decides that, whichever GPU it is run on.
#pragma once

#include <optional>

#include "arch/arch.hpp"
#include "sass/isa/program.hpp"

namespace smsp::exec {

/// Offsets in the bank, as read from what ptxas emits. One that a target lacks is empty.
struct DriverConstants {
  using Offset = std::optional<int>;

  int block_dim = 0;
  int grid_dim = 0;
  int parameters = 0;
  Offset shared_window;
  Offset local_window;
  Offset stack_pointer;
  Offset dynamic_shared_bytes;
  Offset reserved_shared_bytes;
  Offset reserved_shared_parts;  ///< two addresses in it; cooperative groups keep their scratch memory at the second
  Offset sm_count;
  Offset grid_workspace;     ///< the address of a cooperative launch's barrier, the high word first
  Offset bank_address;       ///< the generic address of the bank itself
  Offset user_bank_address;  ///< that of the __constant__ variables
  Offset parameters_address;
  Offset memory_descriptor;  ///< the cache policy of an access that names none
  Offset is_cluster_launch;
  Offset cluster_dim;
  Offset cluster_reciprocals;
  Offset grid_in_clusters;
  Offset cluster_size;
  int first_shared_address = 0;  ///< from sm_90 on, the shared memory that CUDA reserves comes first
};

/// Code that names no target is taken to be compiled for `arch`.
DriverConstants driver_constants_of(const Program& program, const Arch& arch);

}  // namespace smsp::exec
