// A resident warp.
#pragma once

#include <array>
#include <bit>
#include <memory>
#include <optional>
#include <vector>

#include "timing/sm/base/description.hpp"
#include "timing/sm/base/observer.hpp"
#include "timing/sm/base/op.hpp"
#include "timing/sm/mio/notice.hpp"

namespace smsp {

/// A bit for each warp slot of a sub-partition.
using WarpSet = std::uint32_t;

/// Calls `visit` with the number of each bit that is set.
template <typename Visit>
inline void for_each_bit(std::uint32_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

/// A warp's six counters of results and reads that are still to come.
struct Scoreboard {
  std::uint8_t raised = 0;     ///< a bit for each counter above zero
  std::uint8_t long_ones = 0;  ///< those that wait for more than the SM itself
  std::array<std::uint32_t, kScoreboardCounters> counts{};
  std::array<int, kScoreboardCounters> producers{};  ///< the instruction that last raised each

  void raise(int counter, bool is_long, int producer) {
    if (counter < 0) return;
    ++counts[counter];
    raised |= 1U << counter;
    if (is_long) long_ones |= 1U << counter;
    producers[counter] = producer;
  }

  void lower(int counter) {
    if (--counts[counter] > 0) return;
    raised &= ~(1U << counter);
    long_ones &= raised;
  }
};

/// Why a warp is set aside, until something wakes it.
struct Parking {
  enum class Until : std::uint8_t { alarm, counter, retry, unheld, drained };

  Stall reason = Stall::wait;
  Until until = Until::alarm;
  Cycle alarm = kNever;  ///< when it ends, if that is known
  int counter = -1;      ///< the scoreboard counter that it waits for
  int producer = -1;     ///< the instruction that last raised that
  Cycle since = 0;       ///< the cycles before this are already in the stall counters
};

struct Warp {
  const Op* op = nullptr;         ///< the next to issue
  const Op* step_last = nullptr;  ///< the last of its step
  Cycle free_at = 0;              ///< from then on it has its next instruction, and is awake
  std::uint32_t line = 0;         ///< the one that it last fetched, from its program's first
  bool restrained = false;        ///< `hold`, `bound` or `leaving` may stop its next instruction
  bool leaving = false;           ///< has issued its last instruction
  bool reissue = false;           ///< has issued a NANOSLEEP for the first time
  bool left = false;              ///< it is leaving, and the MIO has been told
  bool in_memory = false;         ///< has left, with accesses in flight
  Scoreboard scoreboard;

  Stall absence = Stall::no_instruction;  ///< the reason until `free_at`
  Cycle resolved_at = 0;                  ///< until then, that reason is branch_resolving
  Cycle next_line_at = 0;
  std::optional<Hold> hold;
  CounterBound bound;
  Parking parking;

  const Op* ops = nullptr;
  int previous = -1;  ///< the instruction that it issued last; kept for observers only
  int slot = 0;       ///< within the SM
  int block_slot = 0;
  std::uint64_t seniority = 0;       ///< the blocks that came before its own
  std::uint32_t first_line = 0;      ///< where its program lies among all jobs'
  std::uint32_t first_constant = 0;  ///< where its lines of constants lie among all jobs'
  Cycle counted_until = 0;           ///< its cycles before this are in Counts::warp_cycles
  WarpId id;
  std::unique_ptr<Path> path;  ///< null in a free slot
  std::vector<Step> period;    ///< its steps since a steady state was suspected
  Step step;

  [[nodiscard]] std::uint32_t position() const { return op - ops; }
};

}  // namespace smsp
