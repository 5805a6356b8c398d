// Finds how long a warp waits for clock64() or for the global timer. The executor knows no time, so here a timer is a
// counter that goes on a little at every read. The loop that polls it ends when it has gone as far as the code asks.
#pragma once

#include <algorithm>

#include "exec/values/action.hpp"
#include "sass/isa/instruction.hpp"

namespace smsp::exec {

class Decoder;

struct TimedWait {
  double cycles = 0;
  double nanoseconds = 0;

  void extend_to(const TimedWait& other) {
    cycles = std::max(cycles, other.cycles);
    nanoseconds = std::max(nanoseconds, other.nanoseconds);
  }
};

bool reads_timer(const Instruction& instruction);

/// The action of such an instruction, none of whose operands has been taken.
Action timer_action(Decoder& decoder);

/// How far those actions have moved a warp's timers.
TimedWait timed_wait_of(const Registers& registers);

}  // namespace smsp::exec
