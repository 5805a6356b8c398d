#include "exec/launch/walk.hpp"

#include <algorithm>

#include "smsp/cancel.hpp"

namespace smsp::exec {
namespace {

constexpr std::uint64_t kEffortOfStep = 2;
constexpr std::uint64_t kEffortOfWarp = 30;
constexpr std::uint64_t kStepsInARow = 1024;
constexpr std::int64_t kMostWork = std::int64_t{1} << 40;

}  // namespace

Walk::Walk(Execution& execution, std::uint64_t cluster, Tickets tickets, TouchVisitor visit, bool pause_at_tickets)
    : execution_(execution),
      index_(cluster),
      visit_(std::move(visit)),
      blocks_(execution.plan.shape.cluster.size()),
      effort_(kEffortOfWarp * (execution.plan.warps_are_alike ? 1 : blocks_.size() * execution.plan.shape.warps())) {
  if (!execution.plan.warps_interact) return;
  cluster_ = std::make_unique<Cluster>(execution, cluster, std::move(tickets));
  leaps_.assign(cluster_->size(), LoopLeaps(execution.plan));
  work_.resize(cluster_->size());
  for (int warp = 0; pause_at_tickets && warp < cluster_->size(); ++warp) cluster_->warp(warp).allow_tickets(0);
}

Walk::State Walk::proceed(std::uint64_t most_steps) {
  throw_if_cancelled();
  return cluster_ ? walk_together(most_steps) : walk_one_by_one(most_steps);
}

std::int64_t Walk::serial_time() const {
  return next_to_draw_ ? cluster_->serial_time(*next_to_draw_)
                       : std::ranges::max(blocks_, {}, &BlockWork::serial_time).serial_time;
}

void Walk::note_milestones(int number, const Step& step, std::int64_t serial_time) const {
  const CompiledKernel& kernel = execution_.plan.kernel;
  if (execution_.plan.stop_at(step.last).polls) on_milestone({Milestone::Kind::polled, number, serial_time, step.last});
  for (const std::uint32_t at : kernel.dependency_controls) {
    if (at < step.first || at > step.last) continue;
    const bool awaits = kernel.program.instructions[at].opcode == "ACQBULK";
    on_milestone({awaits ? Milestone::Kind::awaits_dependency : Milestone::Kind::starts_dependents, number,
                  serial_time - kernel.work_of(at, step.last).serial_cycles, at});
  }
}

void Walk::count_swaps(int rank, std::uint64_t times) {
  for_each_lane(execution_.swapped, [&](int lane) {
    std::int64_t& swaps = swaps_[std::uint64_t{static_cast<Word>(rank)} << kWindowBits | execution_.met_at[lane]];
    blocks_[rank].swaps = std::max(blocks_[rank].swaps, swaps += static_cast<std::int64_t>(times));
  });
}

inline void Walk::record(int number, const WarpExecutor& warp, const Step& step, std::int64_t serial_time,
                         std::uint64_t times) {
  const Plan& plan = execution_.plan;
  const StepEnd& stop = plan.stop_at(step.last);
  const Step::Details& details = step.details;
  const std::span<const LineAccess> lines = details.sectors > 0 ? execution_.copied : step.touched();
  const int rank = blocks_.size() == 1 ? 0 : number / plan.shape.warps();
  BlockWork& block = blocks_[rank];
  ++steps_;
  effort_ += kEffortOfStep + stop.end_action - plan.starts[step.first].first_action + lines.size() / 2;
  block.serial_time = std::max(block.serial_time, serial_time);
  if (stop.effect.kind == SideEffect::Kind::shared) {
    block.conflicts += (details.wavefronts - details.ideal_wavefronts) * static_cast<std::int64_t>(times);
    if (stop.effect.shape.sharing == AccessShape::Sharing::one_wins && details.lanes != 0) count_swaps(rank, times);
  }
  if (plan.extent == Extent::timers && details.flow == Flow::exit) {
    block.timed_wait.extend_to(timed_wait_of(warp.registers()));
  }
  if (on_milestone) note_milestones(number, step, serial_time);
  if (!visit_ || lines.empty()) return;
  const Role role = plan.kernel.roles[step.last];
  const std::uint32_t bytes =
      details.sectors > 0 ? details.bytes : std::popcount(details.lanes) * stop.effect.shape.bytes;
  const bool stores = role == Role::global_store || role == Role::global_atomic || details.signal == Signal::copy_out;
  visit_({lines, step.last, bytes, stores, rank, std::max(std::popcount(details.ranks), 1), serial_time, details.lanes,
          &warp.registers(), times, number, details.level == MemoryLevel::system});
}

Walk::State Walk::walk_one_by_one(std::uint64_t most_steps) {
  const Plan& plan = execution_.plan;
  const int in_block = plan.shape.warps();
  const int warps = plan.warps_are_alike ? 1 : static_cast<int>(blocks_.size()) * in_block;
  const std::uint64_t steps_per_warp = most_steps / warps + 1;
  State state = State::ended;
  Step step;
  for (int number = 0; number < warps; ++number) {
    const int rank = number / in_block;
    const int index = number % in_block;
    WarpExecutor warp(execution_, {plan.shape.block_of(index_, rank), index, rank, static_cast<Word>(index)});
    LoopLeaps leaps(plan);
    Work work;
    const std::uint64_t last_step = steps_ + steps_per_warp;
    do {
      warp.next(step);
      record(number, warp, step, work.add(plan.kernel.work_of(step.first, step.last)).serial_cycles, leaps.weight());
      effort_ += leaps.after(warp, step, work);
    } while (step.details.flow != Flow::exit && steps_ < last_step && work.serial_cycles < kMostWork);
    blocks_[rank].sum.add(work, plan.warps_are_alike ? in_block : 1);
    if (step.details.flow != Flow::exit) state = State::cut_short;
  }
  if (plan.warps_are_alike) std::fill(blocks_.begin() + 1, blocks_.end(), blocks_.front());
  return state;
}

/// The peer of a pair does as much, although none of its warps asks for it.
void Walk::add_product(int warp, const Step& step) {
  const Plan& plan = execution_.plan;
  Work product = plan.kernel.work_of_product(step);
  work_[warp].add(product);
  const std::size_t peer = warp / plan.shape.warps() ^ 1;
  product.serial_cycles = 0;
  if (peer < blocks_.size() && plan.program.instructions[step.last].has("2CTA")) blocks_[peer].sum.add(product);
}

/// Makes the warp's steps until it has to wait, or others should have their turn.
void Walk::step_warp_in_cluster(int warp, std::uint64_t most_steps) {
  const Plan& plan = execution_.plan;
  Work& work = work_[warp];
  const Work before = work;
  Step step;
  for (std::uint64_t count = 0; count < most_steps && cluster_->step(warp, step); ++count) {
    const std::int64_t stepped = work.add(plan.kernel.work_of(step.first, step.last)).serial_cycles;
    record(warp, cluster_->warp(warp), step, cluster_->serial_time(warp), leaps_[warp].weight());
    if (plan.kernel.roles[step.last] == Role::tcgen05_mma) add_product(warp, step);
    if (stepped < kMostWork) effort_ += leaps_[warp].after(cluster_->warp(warp), step, work);
    if (work.serial_cycles > stepped) cluster_->pass_time(warp, work.serial_cycles - stepped);
  }
  blocks_[warp / plan.shape.warps()].sum.add(work).add(before, -1);
}

Walk::State Walk::walk_together(std::uint64_t most_steps) {
  if (next_to_draw_) cluster_->warp(*next_to_draw_).allow_tickets(1);
  next_to_draw_.reset();
  while (!cluster_->has_ended()) {
    if (steps_ >= most_steps) return State::cut_short;
    const std::uint64_t before = steps_;
    const std::uint64_t in_a_row = std::min(kStepsInARow, (most_steps - steps_) / cluster_->size() + 1);
    for (int warp = 0; warp < cluster_->size(); ++warp) step_warp_in_cluster(warp, in_a_row);
    if (steps_ > before) continue;
    for (int warp = 0; warp < cluster_->size(); ++warp) {
      if (!cluster_->warp(warp).wants_ticket()) continue;
      if (!next_to_draw_ || cluster_->serial_time(warp) < cluster_->serial_time(*next_to_draw_)) next_to_draw_ = warp;
    }
    if (next_to_draw_) return State::wants_ticket;
    cluster_->time_out_one_wait();
  }
  return State::ended;
}

}  // namespace smsp::exec
