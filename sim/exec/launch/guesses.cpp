#include "exec/launch/guesses.hpp"

#include <algorithm>
#include <cmath>

namespace smsp::exec {
namespace {

/// After this many executions a guessed branch goes the other way once, for a loop that moves but never nears its end.
constexpr std::uint64_t kMostAlikeGuesses = 1 << 20;
/// A stuck loop tries the slow path of a division only after this many other attempts.
constexpr Word kAttemptsWithoutCalls = 64;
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
  if (tries_other_way(stop)) {
    execution.assumptions.note(stop.instruction, Assumed::frees_loop);
    execution.assumptions.retract(stop.instruction, taken ? Assumed::taken : Assumed::not_taken);
    return !taken;
  }
  execution.assumptions.note(stop.instruction, taken ? Assumed::taken : Assumed::not_taken);
  return taken != (++counts_[stop.counter] % kMostAlikeGuesses == 0 && !fork.forced);
}

/// The first attempt turns every guess round, and each later one a random half of them. All warps choose alike, so they
/// still meet at their barriers.
bool Guesses::tries_other_way(const StepEnd& stop) const {
  const Word attempt = progress_.attempt();
  if (attempt == 0 || stop.fork.forced || (stop.fork.shorter && attempt < kAttemptsWithoutCalls)) return false;
  return attempt == 1 || (scramble(scramble(attempt) + stop.instruction) & 1) != 0;
}

bool Guesses::decide_loop(Execution& execution, const StepEnd& stop) {
  const Fork& fork = stop.fork;
  std::uint64_t& count = counts_[stop.counter];
  if (count == 0) running_.push_back(static_cast<std::uint32_t>(&stop - execution.plan.stops.data()));
  if (stop.trips) return (++count >= *stop.trips) == fork.leaves_if_taken;

  // A look-back soon meets a block that has its whole prefix. One that needs no count to stop it takes a whole window
  // of blocks at once.
  const bool polls = fork.polls || (fork.looks_back && execution.plan.kernel.graph.loops[fork.loop].exits == 1);
  const bool counted =
      !fork.looks_back && !progress_.stands_still(execution.plan, fork.loop) && progress_.is_counted(fork.loop);
  const bool leave = ++count >= (polls ? 1 : counted ? kLongestSearch : kDefaultTrips);
  if (leave) {
    const Assumed why = polls ? Assumed::polled_once : counted ? Assumed::search_ends : Assumed::trips;
    execution.assumptions.note(stop.instruction, why);
    execution.assumptions.retract(stop.instruction, Assumed::no_early_exit);
  } else if (counted) {
    execution.assumptions.note(stop.instruction, Assumed::no_early_exit);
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
    const std::uint64_t next_other_way = (before / kMostAlikeGuesses + 1) * kMostAlikeGuesses;
    for (const std::uint64_t turning : {kDefaultTrips, kLongestSearch, stop.trips.value_or(next_other_way)}) {
      if (turning > before) periods = std::min(periods, (std::max(turning - 1, now) - now) / (now - before));
    }
  }
  return periods;
}

void Guesses::extrapolate(const Guesses& earlier, std::uint64_t times) {
  for (std::size_t fork = 0; fork < counts_.size(); ++fork) {
    counts_[fork] += times * (counts_[fork] - earlier.counts_[fork]);
  }
  progress_.extrapolate(earlier.progress_, times);
}

void Guesses::restart(const Plan& plan, int loop) {
  std::erase_if(running_, [&](std::uint32_t index) {
    const StepEnd& stop = plan.stops[index];
    if (stop.fork.loop == loop) counts_[stop.counter] = 0;
    return stop.fork.loop == loop;
  });
}

}  // namespace smsp::exec
