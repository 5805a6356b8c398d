// The parts that all messages about a failed kernel share.
#pragma once

#include "exec/compute/fault.hpp"
#include "sass/isa/program.hpp"

namespace smsp::exec::computing {

/// "saxpy fails with cudaErrorIllegalAddress"
std::string failure_of(const Program& program, Fault fault);

/// "at 0x120, saxpy.cu:7: STG.E desc[UR4][R2.64], R5"
std::string location_in(const Program& program, std::size_t instruction);

}  // namespace smsp::exec::computing
