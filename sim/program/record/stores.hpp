// Finds which of a kernel's pointers it may write through. With no GPU, the other buffers keep their known content.
#pragma once

#include "program/record/pointers.hpp"
#include "program/record/questions.hpp"
#include "sass/isa/program.hpp"

namespace smsp::record {

/// Follows each value that is read from a constant bank along every path, through registers, local and shared memory,
/// to the addresses of stores. `parameter_base` is where the parameters start in bank 0.
Stores trace_stores(const Program& program, int parameter_base);

/// The same, to the addresses of these instructions.
AddressOrigins trace_addresses(const Program& program, int parameter_base, const std::set<std::uint32_t>& instructions);

}  // namespace smsp::record
