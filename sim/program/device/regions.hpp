// The parts of a kernel's code that a call runs, and those that a short branch can skip.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "exec/compiled_kernel.hpp"
#include "sass/analysis/control_flow.hpp"

namespace smsp::device {

/// A function, with all that it calls.
struct Routine {
  std::vector<int> returns;
  std::set<Register> written;
  bool only_computes = true;  ///< it has no access to global memory, no barrier and no exit
};

class CodeRegions {
 public:
  explicit CodeRegions(const CompiledKernel& kernel);

  [[nodiscard]] const Successors& successors() const { return successors_; }

  /// Whether a later instruction can jump here.
  [[nodiscard]] bool starts_loop(int instruction) const { return loop_starts_.contains(instruction); }

  /// Null unless the instruction calls a function that it names and that the program holds.
  [[nodiscard]] const Routine* called_by(int instruction) const;

  /// The kernel's own instructions come before this one.
  [[nodiscard]] int first_function() const {
    return routines_.empty() ? static_cast<int>(successors_.size()) : routines_.begin()->first;
  }

  /// The instructions between a branch and the place where its ways meet again, if they are few and only compute.
  [[nodiscard]] std::optional<std::vector<int>> short_region_of(int branch) const;

  /// Whether the branch compares a floating-point magnitude with a constant, as sinf() does to choose its method.
  [[nodiscard]] bool checks_range(int branch) const;

 private:
  [[nodiscard]] Routine routine_at(int entry) const;

  const Program& program_;
  Successors successors_;
  std::set<int> loop_starts_;
  std::map<int, Routine> routines_;  ///< by their first instruction
};

}  // namespace smsp::device
