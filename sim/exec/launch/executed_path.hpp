// The path of one warp of a launch.
#pragma once

#include <memory>

#include "exec/launch/warp_executor.hpp"

namespace smsp::exec {

/// For a warp that interacts with no other. The path throws InputError when it finds that it would never end.
std::unique_ptr<Path> executed_path(std::shared_ptr<Execution> execution, const WarpInGrid& where);

}  // namespace smsp::exec
