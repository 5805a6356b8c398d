// The bytes that a launch touches, found without computing it. Programs pack their arrays into shared allocations, and
// a pointer alone does not say where its array ends.
#pragma once

#include <memory>
#include <optional>

#include "program/device/ranges.hpp"
#include "program/device/reach.hpp"
#include "sass/isa/launch.hpp"

namespace smsp::device {

/// It leaves out the accesses that vary with the data.
struct Footprint {
  Ranges may_read;
  Ranges may_write;
  Ranges overwritten;  ///< for certain
};

/// Executes the addresses of every block. Nothing if data decides which accesses run.
std::optional<Footprint> footprint_of(const std::shared_ptr<const CompiledKernel>& kernel, const Reach& reach,
                                      const Launch& launch, const Arch& arch);

}  // namespace smsp::device
