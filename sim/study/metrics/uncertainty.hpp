// How far a measurement may lie from the predicted duration of a launch.
#pragma once

#include <span>

#include "arch/arch.hpp"
#include "exec/launch/assumptions.hpp"
#include "smsp/result.hpp"

namespace smsp {

/// Returns the range in which a measurement is expected to fall. docs/accuracy.md says how often it does.
Range range_of_duration(double microseconds, std::span<const exec::Assumption> guesses, const Arch& arch);

}  // namespace smsp
