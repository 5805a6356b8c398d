// A launch, decoded and sliced once for all its warps.
#pragma once

#include "exec/launch/access.hpp"
#include "exec/launch/assumptions.hpp"
#include "exec/launch/flow_graph.hpp"

namespace smsp::exec {

/// An instruction that ends a step, with all that is known about it beforehand.
struct Stop {
  std::uint32_t instruction = 0;
  std::uint32_t first_action = 0;  ///< its own actions, which run after its event
  std::uint32_t end_action = 0;
  int memo = 0;     ///< an access's first memo
  int counter = 0;  ///< a fork's count of guesses
  Event event;
  Fork fork;
  std::optional<std::uint64_t> trips;
  std::optional<double> share_taken;
  std::optional<AccessPattern> pattern;
};

struct Plan {
  /// Where a step that begins at some instruction finds its work.
  struct Start {
    std::uint32_t first_action = 0;
    std::uint32_t stop = 0;
  };

  /// Refers to `kernel`. Throws InputError.
  Plan(const Program& kernel, const Launch& launch, const Arch& arch);
  Plan(const Plan&) = delete;  // its actions point to `constants`
  Plan& operator=(const Plan&) = delete;

  const Program& program;
  Dim3 grid;
  Dim3 block;
  ConstantBank constants;
  std::vector<Action> actions;  ///< the slice, in program order
  std::vector<Start> starts;    ///< by instruction
  std::vector<Stop> stops;
  std::vector<Slot> slots;  ///< that a warp needs, ascending
  int loops = 0;
  int counters = 0;

  /// How far the warps of one run may look ahead in all. After that the model's own limit ends an endless run.
  std::uint64_t look_ahead_steps = 0;

  // Warps write to these.
  Assumptions assumptions;
  std::vector<AccessMemo> memos;
  std::uint64_t steps_looked_ahead = 0;
};

InputError error_at(const Program& program, std::size_t index, std::string_view cause);

}  // namespace smsp::exec
