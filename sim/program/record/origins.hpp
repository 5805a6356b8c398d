// Where the addresses of some of a kernel's accesses may come from, in the terms that the recorders use.
#pragma once

#include <cstdint>
#include <set>

#include "exec/compiled_kernel.hpp"
#include "program/record/pointers.hpp"

namespace smsp::record {

AddressOrigins trace_addresses(const CompiledKernel& kernel, const std::set<std::uint32_t>& instructions);

}  // namespace smsp::record
