// What limits a launch on the whole GPU, from its shares of the peaks, its waits and its findings.
#pragma once

#include <string>

#include "smsp/result.hpp"

namespace smsp {

/// The result must have its throughput.
std::string verdict_of_launch(const Result& result);

/// The same in a few words, for a row of a table.
std::string limit_of_launch(const Result& result);

}  // namespace smsp
