// What limits a launch on the whole GPU, from its shares of the peaks, its waits and its findings.
#pragma once

#include <string>

#include "smsp/result.hpp"

namespace smsp {

/// The result must have its throughput.
std::string verdict_of_launch(const Result& result);

/// The resource that is nearest its peak. In place of the pipe that shared memory and L1 have in common, it names the
/// one of them that takes more of it.
Throughput busiest_resource(const Result& result);

}  // namespace smsp
