// How far a measurement may lie from the predicted duration of a launch.
#pragma once

#include <span>

#include "smsp/result.hpp"

namespace smsp {

/// Returns the range in which a measurement is expected to fall nine times in ten. docs/accuracy.md says how the widths
/// were found.
Range range_of_duration(double microseconds, std::span<const Guess> guesses, bool measured_gpu);

}  // namespace smsp
