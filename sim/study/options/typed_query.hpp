// Turns loaded kernels and typed options into the query that every study takes. Everything here throws InputError.
#pragma once

#include "smsp/options.hpp"
#include "study/options/query.hpp"

namespace smsp {

Query typed_query(const LoadedKernel& kernel, const KernelOptions& run, const Options& options);

}  // namespace smsp
