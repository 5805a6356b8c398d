// Puts into English what a run had to guess, and names each kind for the JSON.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "exec/launch/assumptions.hpp"
#include "exec/launch/deadlock.hpp"
#include "smsp/guess.hpp"

namespace smsp {

Guess guess_of(const exec::Assumption& assumption);

/// For a loop or a trace with more warps on a sub-partition than its registers hold.
Guess guess_of_too_many_warps(int warps, int registers);

/// A sentence for each kind, with the addresses that it was made for. Those of a kind must be next to each other.
std::vector<std::string> sentences_of(std::span<const exec::Assumption> assumptions);

/// The sentences that open a verdict if a guess leaves the time unbounded, or else nothing.
std::string warn_of_unbounded(std::span<const Guess> guesses);

/// Also says whether a guess may be its cause.
std::string describe_deadlock(const exec::Deadlock& deadlock);

}  // namespace smsp
