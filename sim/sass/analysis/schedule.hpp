// The two steps of deriving control codes.
#pragma once

#include <vector>

#include "sass/analysis/dependences.hpp"

namespace smsp {

/// A program whose control codes are being chosen.
struct Schedule {
  const Program& program;
  const Arch& arch;
  Successors successors;
  DependenceGraph graph;
  std::vector<const OpcodeClass*> classes;
  std::vector<Control> codes;
  std::vector<int> replayed;  ///< instructions that the given stall counts would let issue too soon

  [[nodiscard]] int size() const { return static_cast<int>(codes.size()); }
  [[nodiscard]] bool is_given(int index) const { return program.instructions[index].control.has_value(); }
  /// Where the hardware tracks results itself, counters stand in for that, whatever the input's codes say.
  [[nodiscard]] bool has_counters(int index) const { return is_given(index) && arch.hazard_replay == 0; }
};

/// Gives each result and late read that something depends on a scoreboard counter, and its dependants a wait.
void choose_counters(Schedule& schedule);

/// Issues every instruction as early as fixed latencies and its pipe allow. Counters must have been chosen.
void choose_stall_counts(Schedule& schedule);

}  // namespace smsp
