// Executes one cluster with no timing, to see how much work its blocks have and what they touch.
#pragma once

#include <functional>
#include <memory>
#include <unordered_map>

#include "exec/launch/cluster.hpp"
#include "exec/launch/loop_leaps.hpp"
#include "exec/launch/timers.hpp"

namespace smsp::exec {

/// One instruction's lines in global memory.
struct Touched {
  std::span<const LineAccess> lines;
  std::uint32_t instruction = 0;
  std::uint32_t bytes = 0;  ///< that it moves in them
  bool stores = false;
  int rank = 0;
  int receivers = 1;             ///< of a multicast
  std::int64_t serial_time = 0;  ///< of its warp, in serial cycles from the cluster's start
  LaneMask lanes = 0;
  const Registers* registers = nullptr;  ///< of its warp, after the instruction
  std::uint64_t times = 1;               ///< that it stands for, after a leap
  int warp = 0;                          ///< in the cluster
  bool on_host = false;
};

/// A point in a warp's way at which it depends on what happens outside its cluster.
struct Milestone {
  enum class Kind : std::uint8_t {
    polled,             ///< it has passed the branch of a loop that polls
    starts_dependents,  ///< griddepcontrol.launch_dependents
    awaits_dependency,  ///< griddepcontrol.wait
  };

  Kind kind = Kind::polled;
  int warp = 0;
  std::int64_t serial_time = 0;
  std::uint32_t instruction = 0;
};

using TouchVisitor = std::function<void(const Touched&)>;

class Walk {
 public:
  enum class State : std::uint8_t { ended, wants_ticket, cut_short };

  /// What one block has done.
  struct BlockWork {
    Work sum;                      ///< over its warps
    std::int64_t serial_time = 0;  ///< of its last warp
    std::int64_t conflicts = 0;  ///< wavefronts beyond the ideal, in those accesses to shared memory that the plan has
    std::int64_t swaps = 0;      ///< the successes of compare-and-swap on the word of shared memory that has the most
    TimedWait timed_wait;        ///< the longest of its warps
  };

  /// With `pause_at_tickets`, the walk stops before each atomic on a global counter, so that the caller can order those
  /// among all clusters. exec/values/tickets.hpp explains tickets.
  Walk(Execution& execution, std::uint64_t cluster, Tickets tickets, TouchVisitor visit, bool pause_at_tickets = false);

  /// Goes on until the cluster ends, reaches an atomic on a global counter, or has made that many steps in all.
  /// Throws InputError for a trap or a deadlock.
  State proceed(std::uint64_t most_steps);

  /// The serial time of the warp that wants a ticket, or else that of the last warp.
  [[nodiscard]] std::int64_t serial_time() const;
  [[nodiscard]] const std::vector<BlockWork>& blocks() const { return blocks_; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  /// What it has cost so far, in units of about one instruction that computes all its lanes.
  [[nodiscard]] std::uint64_t effort() const { return effort_; }
  [[nodiscard]] TicketLog tickets() const { return cluster_ ? cluster_->tickets() : TicketLog{}; }

  std::function<void(const Milestone&)> on_milestone;

 private:
  State walk_one_by_one(std::uint64_t most_steps);
  State walk_together(std::uint64_t most_steps);
  void add_product(int warp, const Step& step);
  void step_warp_in_cluster(int warp, std::uint64_t most_steps);
  void record(int number, const WarpExecutor& warp, const Step& step, std::int64_t serial_time, std::uint64_t times);
  void count_swaps(int rank, std::uint64_t times);
  void note_milestones(int number, const Step& step, std::int64_t serial_time) const;

  Execution& execution_;
  std::uint64_t index_;
  TouchVisitor visit_;
  std::unique_ptr<Cluster> cluster_;  ///< if the warps interact
  std::vector<LoopLeaps> leaps_;      ///< by its warps
  std::vector<Work> work_;            ///< by the cluster's warps
  std::vector<BlockWork> blocks_;
  std::unordered_map<std::uint64_t, std::int64_t> swaps_;  ///< by block and word
  std::uint64_t steps_ = 0;
  std::uint64_t effort_ = 0;
  std::optional<int> next_to_draw_;
};

}  // namespace smsp::exec
