// The basic blocks of a launch's kernel, and the facts about each branch that help to guess it when its condition is
// unknown. The edges and the loops come from sass/analysis.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "exec/launch/side_effect.hpp"

namespace smsp::exec {

/// A run of instructions that is entered only at its first. Calls lead into their function, and returns to every
/// instruction that follows a call.
struct BasicBlock {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::vector<std::uint32_t> successors;
  std::vector<std::uint32_t> predecessors;
};

/// What is known about the two outcomes of a conditional branch, call, return or exit.
struct Fork {
  int loop = -1;  ///< the innermost loop that one outcome leaves
  bool leaves_if_taken = false;
  bool polls = false;           ///< that loop waits for another thread, or for time to pass
  bool looks_back = false;      ///< it goes on until what it polls says so, as a scan does over the blocks before it
  std::optional<bool> forced;   ///< taken or not, when the other way can only end in a trap
  std::optional<bool> shorter;  ///< taken or not, when the other way cannot avoid a call
  std::vector<Slot> tested;     ///< the registers from which that loop computes the condition
};

struct LoopExtent {
  std::uint32_t first = 0;  ///< the lowest of its instructions
  std::uint32_t last = 0;
  int exits = 0;
};

struct FlowGraph {
  std::vector<BasicBlock> blocks;
  std::vector<Fork> forks;  ///< by instruction
  std::vector<bool> polls;  ///< by instruction: a load that a loop repeats until another thread has stored there
  /// By instruction: where a jump through a table can go.
  std::map<std::uint32_t, std::vector<std::uint32_t>> cases;
  std::vector<LoopExtent> loops;
  std::vector<std::uint32_t> next_wgmma;  ///< by instruction: the first from there on, or kNowhere
};

FlowGraph build_flow_graph(const Program& program, std::span<const SideEffect> effects);

}  // namespace smsp::exec
