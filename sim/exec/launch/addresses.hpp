// Works out where a warp's lanes go in memory, and describes that to the model.
#pragma once

#include "exec/launch/execution.hpp"
#include "exec/values/lanewise.hpp"

namespace smsp::exec {

inline std::uint64_t address_in_lane(const Address& address, const Registers& registers, int lane) {
  const auto wide = [&](const SourcePair& pair) {
    return join(registers.word(pair[0].slot, lane), registers.word(pair[1].slot, lane));
  };
  return (wide(address.base) << address.shift) + wide(address.uniform) + address.offset;
}

LaneMask lanes_with_address(const Address& address, const Registers& registers);

/// Fills in the wavefronts and lines of the step, for its `lanes`. `resident` numbers the warps that an SM holds at
/// once, each of which has its own local memory.
void describe_access(Execution& execution, const StepEnd& stop, Registers& registers, Word resident, Step& step);

/// Records the highest shared-memory address of a trial run, from which the default of --smem follows.
void note_shared_reach(Execution& execution, const StepEnd& stop, const Registers& registers, LaneMask lanes);

}  // namespace smsp::exec
