// What a prediction needs of one launch's data. Everything here throws InputError for a launch that CUDA would refuse.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "exec/compiled_kernel.hpp"
#include "program/record/pointers.hpp"
#include "sass/isa/launch.hpp"

namespace smsp::record {

struct Needs {
  std::vector<std::uint64_t> bytes;  ///< by buffer: how many of its first bytes
  std::vector<bool> constants;       ///< by constant
};

/// Data is needed if the launch runs otherwise without it.
Needs needs_of(const std::shared_ptr<const CompiledKernel>& kernel, const Launch& launch, const Arch& arch);

/// For a launch whose contents are yet to be copied: where those that it may need are found.
Steering steering_of(const std::shared_ptr<const CompiledKernel>& kernel, const Launch& launch, const Arch& arch);

/// Generously, since only the first and the last cluster are looked at. An array that may steer, and is read at
/// addresses which follow from data, has none.
Extents extents_of(const std::shared_ptr<const CompiledKernel>& kernel, const Launch& launch, const Arch& arch);

}  // namespace smsp::record
