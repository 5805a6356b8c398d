// The functions that the driver supplies to kernels: vprintf, __assertfail, malloc and free.
#pragma once

#include "exec/compute/warp.hpp"

namespace smsp::exec::computing {

/// Throws InputError for any other function.
void call_driver(Warp& warp, LaneMask lanes, std::string_view name);

}  // namespace smsp::exec::computing
