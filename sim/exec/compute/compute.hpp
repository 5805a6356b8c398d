// Runs a launch for its values: every instruction of every thread, on real memory.
#pragma once

#include "exec/compiled_kernel.hpp"
#include "exec/compute/device.hpp"
#include "exec/compute/fault.hpp"

namespace smsp::exec {

/// What a launch turned out to do.
struct Computed {
  std::uint64_t instructions = 0;  ///< of warps
  /// The addresses of the allocations that it read, and of those that it wrote.
  std::vector<std::uint64_t> read;
  std::vector<std::uint64_t> written;
  bool reads_clock = false;  ///< so its results may hold times, which are not the predicted ones
};

/// The arguments hold the device's own addresses: each is a scalar, a struct with content, or the whole parameter area.
/// The launch's `buffers` and `data` are not looked at.
///
/// Blocks run on all cores, but the results are those of one fixed order of blocks. Throws KernelFault where a GPU
/// would fail too, and leaves memory as it was at that point. Throws a plain InputError for a launch that CUDA would
/// refuse, and for an instruction whose value cannot be computed.
Computed compute(const CompiledKernel& kernel, const Launch& launch, const Arch& arch, const Device& device);

}  // namespace smsp::exec
