// Independent runs on all cores.
#pragma once

#include <cstddef>
#include <functional>

namespace smsp {

/// Calls `work` for 0 to count - 1. After a failure no more work starts, and the lowest index's exception is rethrown.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace smsp
