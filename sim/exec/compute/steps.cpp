#include "exec/compute/steps.hpp"

namespace smsp::exec::computing {
namespace {

Word flipped(Lane in) { return in.a ^ in.b; }
Word changed_source(Lane in) { return Source{.keep = in.c, .flip = in.b, .plus = in.d}.apply(in.a); }

void run_action(const LaneOperands& operands, const LaneFrame& frame, LaneMask lanes, LaneMask /*kept*/) {
  const Action& action = *static_cast<const Step&>(operands).action;
  action.run(action, *static_cast<const Frame&>(frame).registers, lanes);
}

}  // namespace

StepBinder::StepBinder(std::span<const Slot> slots) : rows_(kSlots), first_spare_row_(slots.size()) {
  for (std::uint32_t row = 0; row < slots.size(); ++row) rows_[slots[row]] = row * sizeof(Row);
}

void StepBinder::bind(const Action& action) {
  Step step;
  step.guard = action.guard.flag;
  step.guard_inversion = all_or_none(action.guard.inverted);
  step.always_written = all_or_none(action.uniform);
  step.action = &action;
  const LaneKernel* const kernel = action.run.kernel;
  step.loop = kernel != nullptr ? kernel->loop() : run_action;
  for (int index = 0; kernel != nullptr && index < kernel->sources; ++index) {
    bind_source(step, index, action.sources[index]);
  }
  step.results = {rows_[action.results[0]], rows_[action.results[1]]};
  step.mode = action.mode;
  step.conditions = {action.conditions[0], action.conditions[1]};
  step.flag_results = action.flag_results;
  steps.push_back(step);
}

void StepBinder::bind_source(Step& step, int index, const Source& source) {
  if (source.slot == kZero) return bind_immediate(step, index, source.apply(0));
  step.sources[index] = rows_[source.slot];
  if (source.changes_nothing()) return;
  Step change = step;
  const bool only_flips = source.keep == ~Word{0} && source.plus == 0;
  change.loop = (only_flips ? kLaneKernel<flipped, 2> : kLaneKernel<changed_source, 4>).loop();
  change.always_written = kAllLanes;
  change.sources[0] = rows_[source.slot];
  change.tables[0] = LaneFrame::kRegisters;
  bind_immediate(change, 1, source.flip);
  bind_immediate(change, 2, source.keep);
  bind_immediate(change, 3, source.plus);
  change.results[0] = step.sources[index] = (first_spare_row_ + index) * sizeof(Row);
  steps.push_back(change);
}

void StepBinder::bind_immediate(Step& step, int index, Word value) {
  const auto [entry, is_new] = immediate_rows_.try_emplace(value, immediates.size() * sizeof(Row));
  if (is_new) immediates.emplace_back().words.fill(value);
  step.sources[index] = entry->second;
  step.tables[index] = LaneFrame::kImmediates;
}

}  // namespace smsp::exec::computing
