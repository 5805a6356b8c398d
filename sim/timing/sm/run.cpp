// The SM: goes from one cycle in which something can happen to the next.
#include "timing/sm/run.hpp"

#include <fmt/core.h>
#include <deque>

#include "smsp/cancel.hpp"
#include "timing/sm/mirror.hpp"
#include "timing/sm/steady_state.hpp"

namespace smsp {
namespace {

std::vector<SubPartition> make_sub_partitions(SmContext& sm) {
  std::vector<SubPartition> all;
  all.reserve(sm.arch.sub_partitions);
  for (int index = 0; index < sm.arch.sub_partitions; ++index) all.emplace_back(sm, index);
  return all;
}

/// What the SMs that run in step have in common.
struct SmGroup {
  mio::ClusterLink link;
  std::vector<Blocks*> blocks;
};

class Sm {
 public:
  Sm(const Arch& arch, std::span<const Job> jobs, SmGroup& group, const RunOptions& options)
      : options_(options),
        sm_(arch, jobs, group.link, options.observer),
        sub_partitions_(make_sub_partitions(sm_)),
        blocks_(sm_, sub_partitions_, group.blocks, options.phase),
        steady_state_(sm_, sub_partitions_, blocks_) {
    for (SubPartition& each : sub_partitions_) {
      for (int slot = 0; slot < std::ssize(each.warps()); ++slot) homes_.push_back({&each, slot});
    }
  }

  void start() { blocks_.admit(0); }
  [[nodiscard]] bool all_done() const { return blocks_.all_done(); }
  [[nodiscard]] Cycle next_cycle() const { return std::min({next_issue_, sm_.alarms.next(), sm_.mio.next_event()}); }

  void run_cycle(Cycle now) {
    if (now == kNever) stop(RunStopped::kDeadlock);
    deliver(now);
    next_issue_ = SubPartition::cycle(sub_partitions_, now);
    if (!sm_.ended.empty()) retire(now);
    if (sm_.laps.due || sm_.laps.recording) end_lap(now + 1);
  }

  Counts totals(Cycle now) {
    Counts counts = sm_.simulated_counts();
    add_tallies(counts, steady_state_.skipped());
    counts.cycles = now + sm_.skipped;
    for (const JobCounts& job : counts.jobs) counts.instructions += job.instructions;
    counts.pipes.resize(sm_.arch.pipes.size());
    return counts;
  }

 private:
  struct Home {
    SubPartition* sub_partition;
    int slot;
  };

  void deliver(Cycle now) {
    while (sm_.alarms.next() == now) {
      const Alarm alarm = sm_.alarms.take();
      homes_[alarm.warp].sub_partition->on_alarm(alarm, homes_[alarm.warp].slot);
    }
    if (sm_.mio.next_event() == now) hear_memory(now);
  }

  [[gnu::flatten, gnu::noinline]] void hear_memory(Cycle now) {
    sm_.mio.advance(now, [&](const Notice& notice) {
      homes_[notice.warp].sub_partition->on_notice(notice, homes_[notice.warp].slot, now);
    });
  }

  void retire(Cycle now) {
    throw_if_cancelled();
    blocks_.retire(now);
  }

  void end_lap(Cycle now) {
    if (sm_.laps.recorded > SteadyState::kMostSteps) steady_state_.give_up();
    if (!std::exchange(sm_.laps.due, false)) return;
    throw_if_cancelled();
    if (sm_.counts.issued > options_.instruction_limit) {
      stop(
          fmt::format("stopped after {} warp instructions; the run may never end (--max-instructions raises the limit)",
                      options_.instruction_limit));
    }
    try {
      if (options_.fast_forward) steady_state_.look(now);
    } catch (const SteadyState::Endless&) {
      stop("the run never ends, or not before its counts overflow");
    }
  }

  [[noreturn]] void stop(const std::string& cause) const {
    std::vector<RunStopped::Position> positions;
    for (const SubPartition& each : sub_partitions_) {
      for (const Warp& warp : each.warps()) {
        if (warp.path != nullptr)
          positions.push_back({warp.id, warp.position(), each.reason_of(homes_[warp.slot].slot)});
      }
    }
    throw RunStopped(positions.empty() ? "a block does not fit on the SM" : cause, positions);
  }

  RunOptions options_;
  SmContext sm_;
  std::vector<SubPartition> sub_partitions_;
  Blocks blocks_;
  SteadyState steady_state_;
  std::vector<Home> homes_;  ///< by a warp's slot in the SM
  Cycle next_issue_ = 0;
};

Counts run_alone(const Arch& arch, std::span<const Job> jobs, const RunOptions& options) {
  SmGroup group{mio::ClusterLink(arch.memory.cluster)};
  Sm sm(arch, jobs, group, options);
  Cycle now = 0;
  for (sm.start(); !sm.all_done();) sm.run_cycle(now = sm.next_cycle());
  return sm.totals(now);
}

/// Gives the counts of the first SM, and the cycles until all have ended. Each depends on the others, so none of them
/// can skip a steady state of its own.
Counts run_in_step(const Arch& arch, std::span<const Job> jobs, int ranks, RunOptions options) {
  SmGroup group{mio::ClusterLink(arch.memory.cluster)};
  std::deque<Sm> sms;
  options.fast_forward = false;
  for (int rank = 0; rank < ranks; ++rank) {
    sms.emplace_back(arch, jobs, group, options);
    options.observer = nullptr;
  }
  Cycle now = 0;
  for (sms.front().start(); !std::ranges::all_of(sms, &Sm::all_done);) {
    now = kNever;
    for (const Sm& sm : sms) now = std::min(now, sm.next_cycle());
    for (Sm& sm : sms) {
      if (sm.next_cycle() == now && !sm.all_done()) sm.run_cycle(now);
    }
  }
  return sms.front().totals(now);
}

}  // namespace

Counts run(const Arch& arch, std::span<const Job> jobs, const RunOptions& options) {
  int ranks = 1;
  for (const Job& job : jobs) ranks = std::max(ranks, job.ranks);
  if (ranks > 1) return run_in_step(arch, jobs, ranks, options);

  const bool may_mirror = options.fast_forward && options.phase == 0 && options.observer == nullptr;
  const int images = may_mirror ? mirror_images(arch, jobs) : 1;
  if (images == 1) return run_alone(arch, jobs, options);
  return of_all_images(run_alone(arch, first_image(jobs, images), options), images);
}

}  // namespace smsp
