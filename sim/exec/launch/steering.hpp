// Finds in the code the data that may steer a launch: what its branches and addresses can be computed from. No other
// data can change its time. A register that is written under a guard counts as keeping its old value, so this finds too
// much.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include "exec/launch/plan.hpp"

namespace smsp::exec {

/// The loads and atomics whose values from global memory the plan needs, by instruction.
std::set<std::uint32_t> steering_loads(const Plan& plan);

/// The same before any content is known, so for every load that could find a value. It leaves out those that only
/// choose the slow path of a division or a square root, as nearly all floating-point data does. Throws InputError.
std::set<std::uint32_t> loads_that_may_steer(const CompiledKernel& kernel, const Launch& launch, const Arch& arch);

/// Whether the plan needs any of these bytes of a constant bank.
bool needs_constant(const Plan& plan, const ConstantWrite& variable);

/// By instruction: whether it is a branch into the slow path of a division or the like, or one within that path.
std::vector<bool> slow_path_branches(const Plan& plan);

}  // namespace smsp::exec
