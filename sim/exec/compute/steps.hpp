// Binds actions to the rows of dense registers, so that running one is little more than its loop over lanes.
#pragma once

#include <map>
#include <vector>

#include "exec/values/lanewise.hpp"

namespace smsp::exec::computing {

/// A frame for loops, and the registers that it is made of, for the actions that have no loop.
struct Frame : LaneFrame {
  Registers* registers = nullptr;
};

struct Step : LaneOperands {
  Flag guard = kTrue;
  LaneMask guard_inversion = 0;
  LaneMask always_written = 0;  ///< all lanes, for an instruction of the uniform datapath
  LaneKernel::Loop loop = nullptr;
  const Action* action = nullptr;
};

[[gnu::always_inline]] inline void run(const Step& step, const Frame& frame, LaneMask active, LaneMask alive) {
  const LaneMask passing = active & (frame.flags[step.guard].bits ^ step.guard_inversion);
  if (passing == 0) return;
  const LaneMask lanes = passing | step.always_written;
  step.loop(step, frame, lanes, alive & ~lanes);
}

class StepBinder {
 public:
  /// A source with a sign or a mask is first worked out in a row of its own, after those of the slots.
  static constexpr int kSpareRows = 6;

  /// `slots` are those of the registers, which include all that the actions use.
  explicit StepBinder(std::span<const Slot> slots);

  /// The action must outlive its steps.
  void bind(const Action& action);

  std::vector<Step> steps;
  std::vector<Row> immediates;

 private:
  void bind_source(Step& step, int index, const Source& source);
  void bind_immediate(Step& step, int index, Word value);

  std::vector<std::uint32_t> rows_;  ///< by slot, in bytes
  std::uint32_t first_spare_row_;
  std::map<Word, std::uint32_t> immediate_rows_;
};

}  // namespace smsp::exec::computing
