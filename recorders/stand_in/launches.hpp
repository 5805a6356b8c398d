// Puts a launch together from what the program gave. Each function throws the Refusal that a GPU would.
#pragma once

#include <cuda.h>

#include <string>

#include "stand_in/modules.hpp"

namespace smsp::record {

LaunchRecord shape_in(const CUlaunchConfig& config);
void apply_attribute(CUlaunchAttributeID id, const CUlaunchAttributeValue& value, LaunchRecord& launch);

/// Adds what the kernel says, and checks the whole.
void complete_launch(const Kernel& kernel, LaunchRecord& launch);

/// The parameter area, from a pointer to each argument or from the one buffer that `extra` names.
std::string parameters_of(const Kernel& kernel, void** arguments, void** extra);

inline std::uint64_t product_of(const Sizes& sizes) { return std::uint64_t{sizes[0]} * sizes[1] * sizes[2]; }

}  // namespace smsp::record
