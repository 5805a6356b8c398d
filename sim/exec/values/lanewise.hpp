// Turns a function of one lane's operands into an action for a warp.
#pragma once

#include "exec/values/action.hpp"
#include "exec/values/lane_kernel.hpp"

namespace smsp::exec {

/// Bit by bit, the row of a truth table that a, b and c pick.
constexpr Word look_up(Word table, Word a, Word b, Word c) {
  const auto row = [&](int index) { return -(table >> index & 1); };
  const auto pair = [&](int index) { return blend(c, row(index + 1), row(index)); };
  return blend(a, blend(b, pair(6), pair(4)), blend(b, pair(2), pair(0)));
}

/// Runs the kernel on copies of the action's operands, and writes its results as known in the lanes of `known`.
void run_kernel(const LaneKernel& kernel, const Action& action, Registers& registers, LaneMask active, LaneMask known);

template <auto Compute, int Sources, int Conditions>
void run_lanewise(const Action& action, Registers& registers, LaneMask active) {
  using Result = decltype(Compute(Lane{}));
  LaneMask known = kAllLanes;
  bool uniform = true;
  for (int index = 0; index < Sources; ++index) {
    known &= registers.known(action.sources[index].slot);
    uniform &= registers.uniform(action.sources[index].slot);
  }
  std::array<LaneMask, 2> flags{};
  for (int index = 0; index < Conditions; ++index) {
    const Truth truth = registers.test(action.conditions[index]);
    known &= truth.known;
    flags[index] = truth.bits & active;
    uniform &= flags[index] == 0 || flags[index] == active;
  }
  if (!uniform) return run_kernel(kLaneKernel<Compute, Sources, Conditions>, action, registers, active, known);

  Lane in = gather<Sources>(action.mode,
                            [&](int i) { return action.sources[i].apply(registers.scalar(action.sources[i].slot)); });
  in.p = flags[0] != 0;
  in.q = flags[1] != 0;
  Flagged out{Compute(in)};
  if (std::is_same_v<Result, bool>) out.p = out.value.low != 0;
  if (kWordsOf<Result> != 0) registers.write(action.results[0], out.value.low, known, active);
  if (kWordsOf<Result> == 2) registers.write(action.results[1], out.value.high, known, active);
  if (kFlagsOf<Result> != 0) registers.write(action.flag_results[0], Truth::of(all_or_none(out.p), known), active);
  if (kFlagsOf<Result> == 2) registers.write(action.flag_results[1], Truth::of(all_or_none(out.q), known), active);
}

/// Runs `Compute` on the action's first `Sources` sources and `Conditions` conditions: once, if the lanes agree.
template <auto Compute, int Sources, int Conditions = 0>
inline constexpr Action::Run lanewise = {run_lanewise<Compute, Sources, Conditions>,
                                         &kLaneKernel<Compute, Sources, Conditions>};

/// Makes any action run in the widest vectors.
template <Action::Function Body>
void vectorised(const Action& action, Registers& registers, LaneMask active) {
  in_widest_vectors<Body, const Action&, Registers&, LaneMask>(action, registers, active);
}

}  // namespace smsp::exec
