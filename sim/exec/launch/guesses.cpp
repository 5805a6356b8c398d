#include "exec/launch/guesses.hpp"

#include <algorithm>
#include <cmath>

namespace smsp::exec {
namespace {

/// After this many executions a guessed branch goes the other way once, so no guess can keep a warp in a loop for ever.
constexpr std::uint64_t kMostAlikeGuesses = 1 << 20;
/// A recursion that depends on unknown data is taken to end at this depth.
constexpr std::size_t kDeepestGuessedCall = 8;

/// Spreads the executions that take a branch evenly over all of them.
bool falls_in_share(double share, std::uint64_t execution, Word seed) {
  const double phase = std::ldexp(seed, -32);
  const auto so_far = [&](std::uint64_t count) { return std::floor(phase + share * static_cast<double>(count)); };
  return so_far(execution) != so_far(execution - 1);
}

}  // namespace

LaneMask Guesses::decide(Execution& execution, const StepEnd& stop, const Truth& truth, LaneMask unknown,
                         std::size_t call_depth) {
  const Fork& fork = stop.fork;
  execution.assumptions.retract(stop.instruction, Assumed::unused_flag);
  const LaneMask likely_taken = unknown & truth.likely & truth.bits;
  const bool is_plain = stop.effect.kind == SideEffect::Kind::branch && fork.loop < 0 && !fork.forced && !fork.shorter;
  if (is_plain && !stop.share_taken && (unknown & ~truth.likely) == 0 && likely_taken != 0 && likely_taken != unknown) {
    execution.assumptions.note(stop.instruction, Assumed::lanes_differ);
    return likely_taken;
  }
  return decide_for_all(execution, stop, truth, unknown, call_depth) ? unknown : 0;
}

bool Guesses::decide_for_all(Execution& execution, const StepEnd& stop, const Truth& truth, LaneMask unknown,
                             std::size_t call_depth) {
  const Fork& fork = stop.fork;
  if (stop.share_taken) return falls_in_share(*stop.share_taken, ++counts_[stop.counter], seed_);
  if (fork.loop >= 0 && (stop.trips || !fork.forced)) return decide_loop(execution, stop);

  const LaneMask lane = kLaneBit[first_lane(unknown)];
  bool taken = (truth.likely & lane) != 0 ? (truth.bits & lane) != 0 : fork.shorter.value_or(false);
  if (call_depth >= kDeepestGuessedCall) taken = fork.shorter.value_or(taken);
  taken = fork.forced.value_or(taken);
  execution.assumptions.note(stop.instruction, taken ? Assumed::taken : Assumed::not_taken);
  return taken != (++counts_[stop.counter] % kMostAlikeGuesses == 0 && !fork.forced);
}

bool Guesses::decide_loop(Execution& execution, const StepEnd& stop) {
  const Fork& fork = stop.fork;
  std::uint64_t& count = counts_[stop.counter];
  if (count == 0) running_.push_back(static_cast<std::uint32_t>(&stop - execution.plan.stops.data()));
  const bool counted = counted_[fork.loop] != 0;
  const std::uint64_t trips = stop.trips.value_or(fork.polls ? 1 : counted ? kMostAlikeGuesses : kDefaultTrips);
  const bool leave = ++count >= trips;
  if (!stop.trips && (leave || counted)) {
    execution.assumptions.note(stop.instruction, fork.polls ? Assumed::polled_once
                                                 : counted  ? Assumed::no_early_exit
                                                            : Assumed::trips);
  }
  return leave == fork.leaves_if_taken;
}

Word Guesses::case_shift(const StepEnd& stop) { return static_cast<Word>(++counts_[stop.counter] / kMostAlikeGuesses); }

std::uint64_t Guesses::periods_alike(const Plan& plan, const Guesses& earlier) const {
  std::uint64_t periods = kForEver;
  for (const StepEnd& stop : plan.stops) {
    if (!stop.effect.forks() || counts_[stop.counter] == earlier.counts_[stop.counter]) continue;
    const std::uint64_t before = earlier.counts_[stop.counter];
    const std::uint64_t now = counts_[stop.counter];
    if (now < before || stop.share_taken) return 0;
    for (const std::uint64_t turning :
         {kDefaultTrips, stop.trips.value_or((before / kMostAlikeGuesses + 1) * kMostAlikeGuesses)}) {
      if (turning > before) periods = std::min(periods, (std::max(turning - 1, now) - now) / (now - before));
    }
  }
  return periods;
}

void Guesses::extrapolate(const Guesses& earlier, std::uint64_t times) {
  for (std::size_t fork = 0; fork < counts_.size(); ++fork) {
    counts_[fork] += times * (counts_[fork] - earlier.counts_[fork]);
  }
}

void Guesses::restart(const Plan& plan, int loop) {
  std::erase_if(running_, [&](std::uint32_t index) {
    const StepEnd& stop = plan.stops[index];
    if (stop.fork.loop == loop) counts_[stop.counter] = 0;
    return stop.fork.loop == loop;
  });
}

}  // namespace smsp::exec
