// Which instruction can follow which.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sass/isa/workload.hpp"

namespace smsp {

/// For each instruction, those that can run next; the one that it falls through to comes first.
using Successors = std::vector<std::vector<int>>;

/// Where one instruction can send a warp. A return, like an exit, leads nowhere.
struct Outflow {
  bool is_call = false;
  bool goes_on = true;        ///< to the next instruction, as a call does once it returns
  std::optional<int> target;  ///< of a branch or a call, if the program holds it
  std::vector<int> cases;     ///< of a jump through a table
};

/// One for each instruction, as its text says. A caller that knows more may correct them.
std::vector<Outflow> outflows_of(const Program& program);

enum class Calls : std::uint8_t { entered, stepped_over };

/// One more node, the last, stands for running off the end.
Successors edges_of(std::span<const Outflow> outflows, Calls calls);

/// As the branches say, without the padding. Calls are entered.
Successors successors_of(const Program& program);

/// As a script runs: from top to bottom, and back at the end of each repeat and of the whole.
Successors successors_of(const Program& program, const Script& script);

/// Reverses the edges: for each instruction, it lists those that can run just before it.
Successors predecessors_of(const Successors& successors);

/// How many instructions come before the branch to itself and the NOPs that pad a compiled function.
int unpadded_size(const Program& program);

}  // namespace smsp
