// How far the model may be off in the difference between two times. Errors cancel only where one limit sets both.
#pragma once

#include "smsp/result.hpp"

namespace smsp {

/// As a share of the shorter time. It is infinite if either has no upper end.
double doubt_between(const Result& first, const Result& second);

/// Of one launch by itself.
double doubt_of(const Result& launch);

}  // namespace smsp
