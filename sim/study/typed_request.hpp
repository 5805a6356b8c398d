// Turns loaded kernels and typed options into the request that every study takes. Everything here throws InputError.
#pragma once

#include "smsp/options.hpp"

namespace smsp {

Request request_of(const LoadedKernel& kernel, const KernelOptions& run, const Options& options);

/// Makes a loaded kernel known to the request, and returns the file name by which the request can ask for it.
std::string add_loaded(Request& request, const LoadedKernel& kernel);

}  // namespace smsp
