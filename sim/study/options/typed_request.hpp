// Turns loaded kernels and typed options into the request that every study takes. Everything here throws InputError.
#pragma once

#include "smsp/options.hpp"

namespace smsp {

Request request_of(const LoadedKernel& kernel, const KernelOptions& run, const Options& options);

}  // namespace smsp
