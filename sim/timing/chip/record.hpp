// Executes one cluster with no timing, and keeps how much work it has, which lines it touches and where it meets
// others.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "exec/launch/walk.hpp"
#include "timing/chip/meetings.hpp"
#include "timing/sm/base/scatter.hpp"

namespace smsp::grid {

/// L2 is simulated for one line of every so many, and is as many times smaller.
inline constexpr int kLineSampling = 32;
/// A cluster that is longer than this is left to the model, which knows whether it ever ends.
inline constexpr std::uint64_t kMostStepsOfCluster = 20'000'000;

/// Exactly one of each aligned run of lines is sampled, so that any dense buffer is sampled in proportion.
inline std::uint64_t sampled_line(std::uint64_t run) { return run * kLineSampling + scatter(run) % kLineSampling; }

/// The n-th of `count` positions among `size`: one in each equal part, where no regular pattern can hide from them.
std::uint64_t spread_position(std::uint64_t n, std::uint64_t count, std::uint64_t size);

/// One instruction's use of a sampled line.
struct Touch {
  std::uint64_t line = 0;
  float serial_time = 0;  ///< in the serial cycles of its cluster
  std::uint32_t instruction = 0;
  std::uint8_t sectors = 0;
  std::uint8_t bytes_per_sector = 0;  ///< on average: a store may fill only a part of each
  std::uint8_t rank = 0;
  std::uint8_t receivers = 1;  ///< of a multicast
};

/// Empty at first.
struct LineRange {
  std::uint64_t lowest = ~std::uint64_t{0};
  std::uint64_t highest = 0;

  void extend_to(const LineRange& other) {
    lowest = std::min(lowest, other.lowest);
    highest = std::max(highest, other.highest);
  }
};

/// What one instruction touches in a whole cluster.
struct InstructionUse {
  std::int64_t sectors = 0;
  LineRange lines;
  bool stores = false;
};

struct ClusterRecord {
  std::uint64_t index = 0;
  Work work;                     ///< of all its warps
  Work heaviest_block;           ///< by instructions
  std::int64_t conflicts = 0;    ///< the heaviest block's, in shared-memory accesses that can differ between blocks
  std::int64_t swaps = 0;        ///< as in Walk::BlockWork
  std::int64_t serial_time = 0;  ///< the serial cycles of its longest chain of warps
  std::int64_t sectors = 0;      ///< that it reads or writes in global memory, before L1
  std::int64_t stored_sectors = 0;
  std::int64_t host_read_sectors = 0;  ///< over the link, and not counted in `sectors`
  std::int64_t host_stored_sectors = 0;
  std::uint64_t steps = 0;
  std::uint64_t effort = 0;  ///< what executing it cost
  bool whole = true;         ///< or only its first part was executed
  std::vector<Touch> touches;
  exec::TicketLog tickets;
  exec::TimedWait timed_wait;
  Meetings meetings;

  // Only of a sample.
  std::map<std::uint32_t, InstructionUse> uses;
  std::uint64_t lines_read = 0;  ///< a digest
};

class Recorder {
 public:
  enum class Purpose : std::uint8_t { touches, sample };

  /// With `in_turns`, its walk pauses at every ticket.
  Recorder(exec::Execution& execution, const Arch& arch, std::uint64_t index, exec::Tickets tickets, Purpose purpose,
           bool in_turns = false);
  Recorder(const Recorder&) = delete;  // its walk calls back into it
  Recorder& operator=(const Recorder&) = delete;

  [[nodiscard]] exec::Walk& walk() { return walk_; }
  /// `state` is what the walk last returned.
  ClusterRecord finish(exec::Walk::State state);

 private:
  void note(const exec::Touched& touched);

  const exec::Plan& plan_;
  Purpose purpose_;
  ClusterRecord record_;
  MeetingRecorder meetings_;
  exec::Walk walk_;
};

}  // namespace smsp::grid
