// Finds the instructions that the input's control codes let read a result before it is there. The GPU does not notice,
// and computes with the old value.
#pragma once

#include <vector>

#include "arch/arch.hpp"
#include "sass/analysis/control_flow.hpp"

namespace smsp {

struct EarlyRead {
  enum class Cause : std::uint8_t {
    stall_counts,  ///< they add up to less than the producer's fixed latency
    no_counter,    ///< the producer's latency varies, and it raises no scoreboard counter
    no_wait,       ///< nothing waits for its counter
    counter_late,  ///< the wait issues before the counter has risen
  };

  int reader = 0;
  int producer = 0;
  Register read;
  Cause cause = Cause::stall_counts;
  int cycles = 0;  ///< that the stall counts leave between the two
  int needed = 0;  ///< for stall_counts and counter_late
};

/// One for each such instruction, in their order. It names only what is sure to be wrong.
/// Code with an opcode that the GPU lacks is not judged.
std::vector<EarlyRead> find_early_reads(const Program& program, const Successors& successors, const Arch& arch);

}  // namespace smsp
