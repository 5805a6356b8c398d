// Finds a program's loops and how they nest, for both the choice of a main loop and the execution of a launch.
#pragma once

#include <vector>

#include "sass/analysis/control_flow.hpp"

namespace smsp {

/// A loop is known by its head: the instruction at which control enters it and to which it comes back.
struct LoopNest {
  static constexpr int kNone = -1;

  std::vector<int> heads;      ///< outer loops before the loops in them
  std::vector<int> innermost;  ///< for each instruction, the loop that it is in; a head is in its own
  std::vector<int> outer;      ///< for each head, the loop around its own

  /// Whether the instruction is in the loop, or in one that is nested in it.
  [[nodiscard]] bool contains(int head, int instruction) const;
  /// Gives the same answer for every instruction at once.
  [[nodiscard]] std::vector<bool> members(int head) const;
};

/// A loop is a cycle in the graph, and not just a backward branch: the compiler puts slow paths after a kernel's EXIT,
/// and those branch back into it too.
LoopNest find_loops(const Successors& successors);

}  // namespace smsp
