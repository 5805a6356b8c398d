#include "exec/launch/alike_blocks.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "exec/launch/dependence.hpp"
#include "exec/launch/slice.hpp"
#include "exec/values/lanewise.hpp"
#include "support/words.hpp"

namespace smsp::exec {
namespace {

/// A warp that is still among its differing branches after this many steps is cheaper to execute, with leaps.
constexpr int kMostStepsOfProof = 1000;
constexpr std::uint64_t kEffortOfProofStep = 150;

/// The registers of one warp in the first, the second and the last cluster of a row.
class SideBySide {
 public:
  SideBySide(std::span<const WarpExecutor> warps, std::uint32_t distance)
      : first_(warps[0].registers()),
        second_(warps[1].registers()),
        last_(warps[2].registers()),
        lanes_(warps[0].active()),
        distance_(distance) {}

  [[nodiscard]] bool is_same(const Source& source) const {
    return first_.holds_as(second_, source.slot) && first_.holds_as(last_, source.slot);
  }

  /// Executes the action in all three. Returns whether its results tell those of the clusters between.
  bool run(const Action& action, const Instruction& instruction) {
    const auto differs = [&](const Source& source) { return !is_same(source); };
    const bool varies = action.kind != Action::Kind::data && std::ranges::any_of(action.sources, differs);
    if (varies && action.kind > Action::Kind::data) return false;  // memory can hold anything in between
    if (varies && action.kind == Action::Kind::comparison && !stays_on_one_side(action)) return false;
    for (Registers* registers : {&first_, &second_, &last_}) execute(action, *registers, lanes_);
    if (!varies) return true;
    const bool is_monotonic =
        action.linear || is_one_of(instruction.opcode, {"IMAD", "UIMAD", "SHF", "USHF", "LEA", "ULEA", "SEL", "USEL",
                                                        "IMNMX", "VIMNMX", "VIADDMNMX"});
    return std::ranges::all_of(action.results, [&](Slot slot) { return grows_evenly(slot, is_monotonic); }) &&
           std::ranges::all_of(action.flag_results, [&](Flag flag) { return agree_on(flag); });
  }

 private:
  /// Two ends that are both unequal to a number may still have it between them.
  [[nodiscard]] bool stays_on_one_side(const Action& action) const {
    const auto side = [&](const Registers& registers, int lane) {
      return as_signed(registers.read(action.sources[0], lane) - registers.read(action.sources[1], lane)) <=> 0;
    };
    bool stays = true;
    for_each_lane(lanes_ & first_.known(action.sources[0].slot) & first_.known(action.sources[1].slot),
                  [&](int lane) { stays &= side(first_, lane) == side(last_, lane); });
    return stays;
  }

  /// An operation on bits that hides the first step may show a later one, so it has to pass the step on.
  [[nodiscard]] bool grows_evenly(Slot slot, bool may_stand_still) const {
    if (slot == kSink) return true;
    bool grows = first_.known(slot) == last_.known(slot);
    for_each_lane(lanes_ & first_.known(slot), [&](int lane) {
      const std::int64_t step = as_signed(second_.word(slot, lane) - first_.word(slot, lane));
      grows &= as_signed(last_.word(slot, lane) - first_.word(slot, lane)) == step * distance_;
      grows &= step != 0 || may_stand_still;
    });
    return grows;
  }

  [[nodiscard]] bool agree_on(Flag flag) const {
    const auto outcome = [&](const Registers& registers) {
      const Truth truth = registers.test({flag});
      return std::pair(truth.known & lanes_, truth.bits & truth.known & lanes_);
    };
    return flag == kFlagSink || (outcome(first_) == outcome(second_) && outcome(first_) == outcome(last_));
  }

  Registers first_;
  Registers second_;
  Registers last_;
  LaneMask lanes_;
  std::int64_t distance_;
};

bool next_step_is_alike(const Plan& plan, std::span<const WarpExecutor> warps, std::uint32_t distance) {
  SideBySide all(warps, distance);
  const Plan::Start start = plan.starts[warps[0].pc()];
  const StepEnd& stop = plan.stops[start.stop];
  const auto run = [&](std::uint32_t first_action, std::uint32_t end_action) {
    return std::all_of(plan.actions.begin() + first_action, plan.actions.begin() + end_action,
                       [&](const Action& each) { return all.run(each, plan.program.instructions[each.instruction]); });
  };
  bool alike = run(start.first_action, stop.first_action);
  for_each_source(stop.effect, [&](const Source& source) { alike &= all.is_same(source); });
  return alike && run(stop.first_action, stop.end_action);
}

std::vector<bool> branches_that_differ(const Plan& plan) {
  std::vector<bool> differs = effects_that_depend_on(plan, Origin::cluster);
  const std::vector<bool> on_data = effects_that_depend_on(plan, Origin::data);
  for (const StepEnd& stop : plan.stops) {
    const bool asserts_about_data = stop.fork.forced && on_data[stop.instruction];
    differs[stop.instruction] = differs[stop.instruction] && stop.effect.steers() && !asserts_about_data;
  }
  return differs;
}

}  // namespace

AlikeBlocks::AlikeBlocks(const Plan& plan)
    : execution_(plan), can_still_differ_(leading_to(plan.kernel.graph, branches_that_differ(plan))) {}

bool AlikeBlocks::in_row(const ClusterRow& row) {
  const Plan& plan = execution_.plan;
  if (row.count == 1) return true;
  if (plan.warps_interact) return false;
  const int warps = plan.warps_are_alike ? 1 : plan.shape.warps() * static_cast<int>(plan.shape.cluster.size());
  for (int warp = 0; warp < warps; ++warp) {
    if (!in_warp(row, warp / plan.shape.warps(), warp % plan.shape.warps())) return false;
  }
  return true;
}

bool AlikeBlocks::in_warp(const ClusterRow& row, int rank, int warp) {
  const Plan& plan = execution_.plan;
  const auto warp_at = [&](std::uint32_t position) {
    return WarpExecutor(execution_, {plan.shape.block_of(row.first + position * row.stride, rank), warp, rank});
  };
  std::array<WarpExecutor, 3> warps = {warp_at(0), warp_at(1), warp_at(row.count - 1)};
  const auto is_with_first = [&](const WarpExecutor& other) {
    return other.pc() == warps[0].pc() && other.active() == warps[0].active();
  };
  Step step;
  for (int count = 0; count < kMostStepsOfProof; ++count) {
    const bool is_converged = warps[0].active() == warps[0].registers().alive;
    if (is_converged && !can_still_differ_[warps[0].pc()]) return true;
    effort_ += kEffortOfProofStep;
    if (!next_step_is_alike(plan, warps, row.count - 1)) return false;
    for (WarpExecutor& each : warps) each.next(step);
    if (!std::ranges::all_of(warps, is_with_first)) return false;
    if (step.details.flow == Flow::exit) return true;
  }
  return false;
}

}  // namespace smsp::exec
