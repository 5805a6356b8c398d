// The study behind both of the library's entries.
#pragma once

#include "smsp/result.hpp"
#include "study/options/query.hpp"

namespace smsp {

/// With settings, it also runs the unchanged GPU to compare with. Throws InputError.
Result simulate_query(const Query& query);

}  // namespace smsp
