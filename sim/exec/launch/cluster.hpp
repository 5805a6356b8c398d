// Executes the warps of a cluster together, so that values pass between them as barriers and mbarriers allow. A launch
// with no clusters has one block in each. The caller chooses which warp goes next; no result depends on that, unless
// the kernel has a race.
#pragma once

#include "exec/launch/synchronisation.hpp"
#include "exec/launch/warp_executor.hpp"

namespace smsp::exec {

class Cluster {
 public:
  /// `first_resident` numbers a block's first warp among those that its SM holds.
  Cluster(Execution& execution, std::uint64_t index, Tickets tickets, Word first_resident = 0);
  Cluster(const Cluster&) = delete;  // its warps point into it
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  /// Warps are numbered through the cluster, by rank.
  [[nodiscard]] int size() const { return static_cast<int>(warps_.size()); }
  [[nodiscard]] WarpExecutor& warp(int number) { return warps_[number]; }
  [[nodiscard]] bool has_ended(int number) const { return ended_[number] != 0; }
  [[nodiscard]] bool has_ended() const { return running_ == 0; }
  [[nodiscard]] std::int64_t serial_time(int number) const { return synchronisation_.serial_time(number); }
  [[nodiscard]] const TicketLog& tickets() const { return tickets_.log(); }

  /// Makes the warp's next step. False if it has ended or has to wait.
  bool step(int number, Step& step) {
    if (has_ended(number) || synchronisation_.holds(number) || !warps_[number].next(step)) return false;
    const Plan& plan = execution_.plan;
    synchronisation_.take(number, plan.stop_at(step.last).effect.kind, step.details,
                          plan.kernel.work_of(step.first, step.last).serial_cycles);
    if (step.details.flow == Flow::exit) {
      ended_[number] = 1;
      --running_;
    } else if (const std::uint32_t pc = warps_[number].pc();
               plan.kernel.graph.next_wgmma[pc] <= plan.stop_at(pc).instruction) {
      synchronisation_.meet_warpgroup(number);
    }
    return true;
  }

  /// The warp has leapt over steps that took that long.
  void pass_time(int number, std::int64_t cycles) { synchronisation_.take(number, SideEffect::Kind::none, {}, cycles); }

  /// Call this when no warp can make a step. It lets one warp's mbarrier wait time out, as try_wait does on the GPU,
  /// and throws Deadlock once such time-outs have stopped helping.
  void time_out_one_wait();

 private:
  [[noreturn]] void report_deadlock() const;

  Execution& execution_;
  std::uint64_t index_;
  Tickets tickets_;
  FollowedMemory memory_;
  Synchronisation synchronisation_;
  std::vector<WarpExecutor> warps_;
  std::vector<std::uint8_t> ended_;
  int running_ = 0;
  std::uint64_t changes_at_last_time_out_ = 0;
  int fruitless_time_outs_ = 0;
  int last_timed_out_ = -1;
};

}  // namespace smsp::exec
