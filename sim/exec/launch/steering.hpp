// Finds the data that steers a launch: what its branches and addresses are computed from. No other data can change its
// time.
#pragma once

#include <cstdint>
#include <set>

#include "exec/launch/plan.hpp"
#include "exec/values/followed_memory.hpp"

namespace smsp::exec {

/// The loads and atomics whose values from global memory the plan needs, by instruction.
std::set<std::uint32_t> steering_loads(const Plan& plan);

/// The same before any content is known, so for every load that could find a value. It leaves out those that only
/// choose the slow path of a division or a square root, as nearly all floating-point data does. Throws InputError.
std::set<std::uint32_t> loads_that_may_steer(const CompiledKernel& kernel, const Launch& launch, const Arch& arch);

/// Whether the plan needs any of these bytes of a constant bank.
bool needs_constant(const Plan& plan, const ConstantWrite& variable);

struct SteeringReads {
  BytesRead bytes;
  bool complete = true;  ///< if not, the blocks that were not executed may read more
};

/// Executes the launch's blocks, as far as a fixed effort allows.
SteeringReads steering_reads(const Plan& plan);

}  // namespace smsp::exec
