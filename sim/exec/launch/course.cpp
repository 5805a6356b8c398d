#include "exec/launch/course.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <numbers>
#include <numeric>
#include <tuple>

#include "exec/launch/steering.hpp"
#include "exec/launch/walk.hpp"

namespace smsp::exec {
namespace {

constexpr std::uint64_t kTypicalEffortOfStep = 8;

struct Walked {
  std::uint64_t digest = 0;
  std::uint64_t effort = 0;
  bool ended = false;
};

/// A load from a constant bank takes a pass for each distinct index. An unknown index is no guess, and a walk does not
/// show the passes, so this counts them for the cluster's first steps.
std::uint64_t passes_over_constants(Execution& execution, std::uint64_t index, std::uint64_t& effort) {
  constexpr std::uint64_t kMostSteps = 4096;
  const auto is_indexed = [](const StepEnd& stop) {
    return stop.effect.kind == SideEffect::Kind::constant && stop.effect.operand.slot != kZero;
  };
  if (std::ranges::none_of(execution.plan.stops, is_indexed)) return 0;
  TicketCounters counters;
  Cluster cluster(execution, index, Tickets(counters));
  Step step;
  std::uint64_t passes = 0;
  std::uint64_t steps = 0;
  for (int warp = 0, idle = 0; steps < kMostSteps && idle < cluster.size(); warp = (warp + 1) % cluster.size()) {
    for (++idle; steps < kMostSteps && cluster.step(warp, step); ++steps, idle = 0) {
      if (is_indexed(execution.plan.stop_at(step.last))) passes += step.details.wavefronts;
    }
  }
  effort += steps * kTypicalEffortOfStep;
  return passes;
}

/// The digest is a sum, since the order of the warps depends on whether they interact.
Walked walk_cluster(Execution& execution, std::uint64_t cluster, TicketCounters& counters, std::uint64_t most_steps) {
  Walked walked;
  const auto add = [&](auto... values) { walked.digest += boost::hash_value(std::tuple(values...)); };
  Walk walk(execution, cluster, Tickets(counters), [&](const Touched& touched) {
    for (const LineAccess& access : touched.lines) add(touched.instruction, access.line, access.sectors, touched.bytes);
  });
  try {
    walked.ended = walk.proceed(most_steps) == Walk::State::ended;
    add(passes_over_constants(execution, cluster, walked.effort));
  } catch (const InputError&) {
    add(cluster);  // simulating the launch tells what is wrong
  }
  for (const Walk::BlockWork& block : walk.blocks()) add(block.sum.instructions, block.sum.serial_cycles);
  walked.effort += walk.effort();
  return walked;
}

/// Steps of this size visit each of `count` places once, and spread evenly from the start.
std::uint64_t spreading_step(std::uint64_t count) {
  if (count == 0) return 1;
  auto step = static_cast<std::uint64_t>(static_cast<double>(count) / std::numbers::phi) + 1;
  while (std::gcd(step, count) > 1) ++step;
  return step;
}

}  // namespace

Course::Course(const Plan& plan, std::uint64_t most_effort)
    : most_steps_(most_effort / kTypicalEffortOfStep),
      is_slow_path_(slow_path_branches(plan)),
      assumptions_(plan.assumptions),
      is_complete_(!plan.draws_tickets) {  // which block gets which ticket depends on the timing
  Execution execution(plan);
  TicketCounters counters;
  // The last cluster comes first, as it often takes a way of its own.
  const std::uint64_t last = plan.started.size() - 1;
  const std::uint64_t step = spreading_step(last);
  for (std::uint64_t effort = 0, next = last; clusters_.size() <= last && effort < most_effort;) {
    ClusterCourse& cluster = clusters_.emplace_back(ClusterCourse{next});
    execution.initial_memory.bytes_read = &cluster.bytes_read;
    const Walked walked = walk_cluster(execution, cluster.index, counters, most_steps_);
    cluster.digest = walked.digest;
    for (const auto& [address, bytes] : cluster.bytes_read)
      bytes_read_[address] = std::max(bytes_read_[address], bytes);
    is_complete_ &= walked.ended;
    effort += walked.effort;
    next = next == last ? 0 : (next + step) % last;
  }
  is_complete_ &= clusters_.size() > last;
  assumptions_ = execution.assumptions;
}

bool Course::has_more_guesses(const Assumptions& these, const Assumptions& those) const {
  for (std::uint32_t instruction = 0; instruction < is_slow_path_.size(); ++instruction) {
    for (int kind = 0; !is_slow_path_[instruction] && kind <= static_cast<int>(Assumed::unused_flag); ++kind) {
      if (these.has(instruction, static_cast<Assumed>(kind)) && !those.has(instruction, static_cast<Assumed>(kind)))
        return true;
    }
  }
  return false;
}

bool Course::has_guesses() const { return has_more_guesses(assumptions_, Assumptions(is_slow_path_.size())); }

bool Course::lacks_indices() const {
  using enum Assumed;
  for (std::uint32_t instruction = 0; instruction < is_slow_path_.size(); ++instruction) {
    for (const Assumed kind : {random_data, trips, search_ends, no_early_exit, frees_loop}) {
      if (assumptions_.has(instruction, kind)) return true;
    }
  }
  return false;
}

bool Course::is_taken_by(const Plan& plan, std::optional<std::uint64_t> address) const {
  Execution execution(plan);
  TicketCounters counters;
  for (const ClusterCourse& cluster : clusters_) {
    if (address && !plan.draws_tickets && !cluster.bytes_read.contains(*address)) continue;
    if (walk_cluster(execution, cluster.index, counters, most_steps_).digest != cluster.digest) return false;
  }
  return !has_more_guesses(execution.assumptions, assumptions_);
}

}  // namespace smsp::exec
