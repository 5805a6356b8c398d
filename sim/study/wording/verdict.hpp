// The answer to "what limits it?", in a sentence or two.
#pragma once

#include <string>
#include <vector>

#include "smsp/result.hpp"

namespace smsp {

/// Rests on the limits and the interference where the result has them, and else on its counts.
std::string verdict_of(const Result& result, const std::vector<std::string>& early_reads);

}  // namespace smsp
