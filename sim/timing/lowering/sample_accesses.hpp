// A repeated loop computes no addresses. Where the input has the whole kernel, a short run from its entry shows them.
#pragma once

#include <map>

#include "arch/arch.hpp"
#include "sass/isa/program.hpp"

namespace smsp {

/// What the run gives every parameter that is not a pointer. It is large, so that loops are entered and go on.
inline constexpr std::uint32_t kStandInParameter = (1 << 24) + (1 << 12);

/// The bank conflicts, the sectors and the level of each access of `loop` that the run reaches, by its address. It is
/// empty for a fragment of a kernel.
std::map<std::uint64_t, MemoryHint> sample_accesses(const Program& kernel, const Program& loop, const Arch& arch);

}  // namespace smsp
