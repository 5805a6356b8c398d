// An mbarrier is eight bytes of shared memory, laid out as on a GPU since code sets them up and reads them itself.
#pragma once

#include "exec/compute/warp.hpp"

namespace smsp::exec::computing {

/// Tells the mbarrier at an address of the cluster's shared memory that some of its bytes have arrived.
void complete_bytes(Warp& warp, int lane, Word mbarrier, std::uint64_t bytes);

/// ATOMS.ARRIVE, which is an arrival before sm_90.
Operation decode_sm80_arrival(OperationDecoder& d);

}  // namespace smsp::exec::computing
