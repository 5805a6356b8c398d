// Watches a run. Timelines and per-instruction blame are observers; a run without one pays nothing.
#pragma once

#include <cstdint>

#include "exec/path.hpp"
#include "timing/sm/base/stall.hpp"

namespace smsp {

struct WarpId {
  int job = 0;
  std::uint64_t block = 0;  ///< counted on this SM
  int warp = 0;             ///< within its block
  int sub_partition = 0;
};

/// Cycles [begin, end) that a warp spends in one state. Each warp's spans come in order and leave no gap.
struct StallSpan {
  WarpId warp;
  std::uint32_t op = 0;  ///< the instruction that waits to issue
  Stall reason = Stall::wait;
  Cycle begin = 0;
  Cycle end = 0;
  int producer = -1;  ///< the instruction whose result or stall count it waits for, if any
  int pipe = -1;      ///< the pipe that it waits for, if any
};

struct IssueEvent {
  WarpId warp;
  std::uint32_t op = 0;
  Cycle cycle = 0;
  int pipe = -1;  ///< index in Arch::pipes, if it uses one
  int pipe_cycles = 0;
  int port_delay = 0;  ///< cycles for which it held up dispatch, waiting for register ports
  int reuse_hits = 0;
  bool executed = true;        ///< false for the first of a NANOSLEEP's two issues
  bool paired = false;         ///< the warp has already issued in this cycle
  const Step* step = nullptr;  ///< set when the instruction is its step's last
};

class Observer {
 public:
  virtual ~Observer() = default;

  /// The cycle of an issue is Stall::selected, and gets no span.
  virtual void issued(const IssueEvent& event) = 0;
  virtual void stalled(const StallSpan& span) = 0;

  /// No steady state is skipped before this cycle.
  [[nodiscard]] virtual Cycle watches_until() const { return 0; }
  /// What may be one period of a steady state starts here.
  virtual void begin_period() {}
  /// All that was seen since the last begin_period happens `times` more, unseen.
  virtual void repeat_period(std::uint64_t /*times*/) {}
};

}  // namespace smsp
