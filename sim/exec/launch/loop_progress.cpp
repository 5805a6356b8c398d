#include "exec/launch/loop_progress.hpp"

#include <utility>

namespace smsp::exec {
namespace {

/// If this many other guesses do not move a loop, it is endless whatever the data.
constexpr Word kMostAttempts = 256;

}  // namespace

void LoopProgress::stays_at(const Plan& plan, const StepEnd& exit, const Registers& registers, int lane) {
  Word sum = 0;
  for (const Slot slot : exit.fork.tested) {
    if (slot > plan.slots.back() || (registers.known(slot) & kLaneBit[lane]) == 0) continue;
    sum += registers.word(slot, lane) * (scramble(slot) | 1);
  }
  Loop& own = loops_[exit.fork.loop];
  if (std::exchange(tested_[exit.counter], sum) != sum) {
    own = {.attempts = own.attempts, .is_counted = true};
  } else if (stands_still(plan, exit.fork.loop) && own.attempts < kMostAttempts) {
    ++own.attempts;
    ++attempt_;
  }
}

bool LoopProgress::stands_still(const Plan& plan, int loop) {
  Loop& own = loops_[loop];
  const bool is_stuck = own.idle_exits == static_cast<int>(kDefaultTrips) * plan.kernel.graph.loops[loop].exits;
  own.idle_exits += is_stuck ? 0 : 1;
  own.is_counted &= !is_stuck;
  return is_stuck;
}

void LoopProgress::leaves(int loop) { attempt_ -= std::exchange(loops_[loop], {}).attempts; }

void LoopProgress::extrapolate(const LoopProgress& earlier, std::uint64_t times) {
  for (std::size_t fork = 0; fork < tested_.size(); ++fork) {
    tested_[fork] += static_cast<Word>(times) * (tested_[fork] - earlier.tested_[fork]);
  }
}

}  // namespace smsp::exec
