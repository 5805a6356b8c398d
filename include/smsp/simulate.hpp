// The library's entry.
#pragma once

#include "smsp/options.hpp"
#include "smsp/request.hpp"
#include "smsp/result.hpp"

namespace smsp {

/// Throws a std::runtime_error that names the place and the cause when the input is bad. Threads may call it at once.
Result simulate(const Request& request);

/// The same for a kernel that has been read already, with typed values.
Result simulate(const LoadedKernel& kernel, const KernelOptions& run = {}, const Options& options = {});

}  // namespace smsp
