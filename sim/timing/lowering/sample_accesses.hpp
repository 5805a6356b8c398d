// A repeated loop computes no addresses. Where the input has the whole kernel, a short run from its entry shows them.
#pragma once

#include <map>
#include <optional>

#include "arch/arch.hpp"
#include "sass/isa/program.hpp"

namespace smsp {

/// What the run gives every parameter that is not a pointer. It is large, so that loops are entered and go on.
inline constexpr std::uint32_t kStandInParameter = (1 << 24) + (1 << 12);

/// The bank conflicts, the sectors and the level of each access of `loop` that the run reaches, by its address. It is
/// empty for a fragment of a kernel.
std::map<std::uint64_t, MemoryHint> sample_accesses(const Program& kernel, const Program& loop, const Arch& arch);

/// The most that any warp of the first block does.
struct WarpSample {
  std::uint64_t executions = 0;    ///< of one instruction
  std::uint64_t stored_bytes = 0;  ///< in global memory
};

/// Runs that block with `size` for every parameter that is no pointer, and counts the instruction at `address`. Returns
/// nothing if that takes too long, or if data decides how often a loop runs.
std::optional<WarpSample> sample_warps(const Program& kernel, std::uint64_t address, std::uint32_t size,
                                       const Arch& arch);

}  // namespace smsp
