// The SM: goes from one cycle in which something can happen to the next.
#include "model/run.hpp"

#include <fmt/core.h>

#include "model/mirror.hpp"
#include "model/steady_state.hpp"

namespace smsp {
namespace {

std::vector<SubPartition> make_sub_partitions(Commons& commons) {
  std::vector<SubPartition> all;
  all.reserve(commons.arch.sub_partitions);
  for (int index = 0; index < commons.arch.sub_partitions; ++index) all.emplace_back(commons, index);
  return all;
}

class Sm {
 public:
  Sm(const Arch& arch, std::span<const Job> jobs, const RunOptions& options)
      : options_(options),
        commons_(arch, jobs, options.observer),
        sub_partitions_(make_sub_partitions(commons_)),
        blocks_(commons_, sub_partitions_, options.phase),
        steady_state_(commons_, sub_partitions_, blocks_) {
    for (SubPartition& each : sub_partitions_) {
      for (int slot = 0; slot < std::ssize(each.warps()); ++slot) homes_.push_back({&each, slot});
    }
  }

  Counts run() {
    Cycle now = 0;
    blocks_.admit(now);
    for (Cycle next = 0; !blocks_.all_done();) {
      now = std::min({next, commons_.alarms.next(), commons_.memory.next_event()});
      if (now == kNever) stop("the warps wait for each other, and none can go on");
      deliver(now);
      next = SubPartition::cycle(sub_partitions_, now);
      if (!commons_.ended.empty()) blocks_.retire(now);
      if (commons_.laps.due || commons_.laps.recording) end_lap(now + 1);
    }
    return totals(now);
  }

 private:
  struct Home {
    SubPartition* sub_partition;
    int slot;
  };

  void deliver(Cycle now) {
    while (commons_.alarms.next() == now) {
      const Alarm alarm = commons_.alarms.take();
      homes_[alarm.warp].sub_partition->ring(alarm, homes_[alarm.warp].slot);
    }
    if (commons_.memory.next_event() == now) hear_memory(now);
  }

  [[gnu::flatten, gnu::noinline]] void hear_memory(Cycle now) {
    commons_.memory.advance(now, [&](const Notice& notice) {
      homes_[notice.warp].sub_partition->hear(notice, homes_[notice.warp].slot, now);
    });
  }

  void end_lap(Cycle now) {
    if (commons_.laps.recorded > SteadyState::kMostSteps) steady_state_.give_up();
    if (!std::exchange(commons_.laps.due, false)) return;
    if (commons_.counts.issued > options_.instruction_limit) {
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

  Counts totals(Cycle now) {
    Counts counts = commons_.simulated_counts();
    add_tallies(counts, steady_state_.skipped());
    counts.cycles = now + commons_.skipped;
    for (const JobCounts& job : counts.jobs) counts.instructions += job.instructions;
    counts.pipes.resize(commons_.arch.pipes.size());
    return counts;
  }

  const RunOptions& options_;
  Commons commons_;
  std::vector<SubPartition> sub_partitions_;
  Blocks blocks_;
  SteadyState steady_state_;
  std::vector<Home> homes_;  ///< by a warp's slot in the SM
};

}  // namespace

Counts run(const Arch& arch, std::span<const Job> jobs, const RunOptions& options) {
  const bool may_mirror = options.fast_forward && options.phase == 0 && options.observer == nullptr;
  const int images = may_mirror ? mirror_images(arch, jobs) : 1;
  if (images == 1) return Sm(arch, jobs, options).run();
  return of_all_images(Sm(arch, first_image(jobs, images), options).run(), images);
}

}  // namespace smsp
