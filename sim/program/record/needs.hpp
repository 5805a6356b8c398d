// What a prediction needs of one launch's data.
#pragma once

#include <cstdint>
#include <vector>

#include "exec/launch/launch.hpp"

namespace smsp::record {

struct Needs {
  std::vector<std::uint64_t> bytes;  ///< by buffer: how many of its first bytes
  std::vector<bool> constants;       ///< by constant
};

Needs needs_of(const PreparedLaunch& prepared, const Launch& launch);

}  // namespace smsp::record
