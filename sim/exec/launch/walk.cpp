#include "exec/launch/walk.hpp"

#include <algorithm>

#include "exec/launch/leap.hpp"
#include "smsp/cancel.hpp"

namespace smsp::exec {
namespace {

/// Leaps over the iterations of a loop that repeat the one before, addresses included.
class LoopLeaps {
 public:
  /// Call after each step, with the warp's work so far. Adds that of the iterations which it leaps over.
  void after(const Plan& plan, WarpExecutor& warp, const Step& step, Work& work) {
    ++steps_;
    if (step.details.flow != Flow::jump || warp.pc() > step.last) return;
    const std::uint64_t period = std::exchange(steps_, 0);
    if (++iterations_ == periods_between_tries_) earlier_.emplace(warp, work);
    if (iterations_ <= periods_between_tries_) return;
    const std::uint64_t alike = std::min(periods_alike(plan, earlier_->first, warp, period), kLongestLeap);
    warp.extrapolate(earlier_->first, alike);
    work.add(Work(work).add(earlier_->second, -1), static_cast<std::int64_t>(alike));
    iterations_ = 0;
    if (alike < periods_between_tries_) periods_between_tries_ *= 4;
  }

 private:
  /// Keeps the work of a loop that never ends within 64 bits. The model reports such a loop.
  static constexpr std::uint64_t kLongestLeap = std::uint64_t{1} << 31;

  std::uint64_t steps_ = 0;  ///< of this iteration
  std::uint64_t iterations_ = 0;
  std::uint64_t periods_between_tries_ = 128;
  std::optional<std::pair<WarpExecutor, Work>> earlier_;
};

constexpr std::uint64_t kEffortOfStep = 2;
constexpr std::uint64_t kEffortOfWarp = 30;
constexpr std::int64_t kMostWork = std::int64_t{1} << 40;

}  // namespace

Walk::Walk(Execution& execution, std::uint64_t cluster, Tickets tickets, TouchVisitor visit, bool pause_at_tickets)
    : execution_(execution),
      index_(cluster),
      visit_(std::move(visit)),
      blocks_(execution.plan.shape.cluster.size()),
      effort_(kEffortOfWarp * blocks_.size() * execution.plan.shape.warps()) {
  if (!execution.plan.warps_interact) return;
  cluster_ = std::make_unique<Cluster>(execution, cluster, std::move(tickets));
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

inline void Walk::record(int rank, const WarpExecutor& warp, const Step& step, std::int64_t serial_time) {
  const Plan& plan = execution_.plan;
  const StepEnd& stop = plan.stop_at(step.last);
  const Step::Details& details = step.details;
  const std::span<const LineAccess> lines = details.sectors > 0 ? execution_.copied : step.touched();
  ++steps_;
  effort_ += kEffortOfStep + stop.end_action - plan.starts[step.first].first_action + lines.size() / 2;
  blocks_[rank].serial_time = std::max(blocks_[rank].serial_time, serial_time);
  if (!visit_ || lines.empty()) return;
  const Role role = plan.kernel.roles[step.last];
  const std::uint32_t bytes =
      details.sectors > 0 ? details.bytes : std::popcount(details.lanes) * stop.effect.shape.bytes;
  const bool stores = role == Role::global_store || role == Role::global_atomic || details.signal == Signal::copy_out;
  visit_({lines, step.last, bytes, stores, rank, std::max(std::popcount(details.ranks), 1), serial_time, details.lanes,
          &warp.registers()});
}

Walk::State Walk::walk_one_by_one(std::uint64_t most_steps) {
  const Plan& plan = execution_.plan;
  const std::uint64_t steps_per_warp = most_steps / blocks_.size() / plan.shape.warps() + 1;
  State state = State::ended;
  Step step;
  for (int rank = 0; rank < std::ssize(blocks_); ++rank) {
    for (int index = 0; index < plan.shape.warps(); ++index) {
      WarpExecutor warp(execution_, {plan.shape.block_of(index_, rank), index, rank, static_cast<Word>(index)});
      LoopLeaps leaps;
      Work work;
      const std::uint64_t last_step = steps_ + steps_per_warp;
      do {
        warp.next(step);
        record(rank, warp, step, work.add(plan.kernel.work_of(step.first, step.last)).serial_cycles);
        leaps.after(plan, warp, step, work);
      } while (step.details.flow != Flow::exit && steps_ < last_step && work.serial_cycles < kMostWork);
      blocks_[rank].sum.add(work);
      if (step.details.flow != Flow::exit) state = State::cut_short;
    }
  }
  return state;
}

Walk::State Walk::walk_together(std::uint64_t most_steps) {
  constexpr int kStepsInARow = 1024;
  const Plan& plan = execution_.plan;
  if (next_to_draw_) cluster_->warp(*next_to_draw_).allow_tickets(1);
  next_to_draw_.reset();
  Step step;
  while (!cluster_->has_ended()) {
    if (steps_ >= most_steps) return State::cut_short;
    const std::uint64_t before = steps_;
    for (int warp = 0; warp < cluster_->size(); ++warp) {
      const int rank = warp / plan.shape.warps();
      for (int count = 0; count < kStepsInARow && cluster_->step(warp, step); ++count) {
        blocks_[rank].sum.add(plan.kernel.work_of(step.first, step.last));
        record(rank, cluster_->warp(warp), step, cluster_->serial_time(warp));
      }
    }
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
