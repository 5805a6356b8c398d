// Where one cluster meets others in global memory: its atomics, its retries, and the flags that it sets and polls.
// contention.hpp puts those of all clusters together.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "arch/arch.hpp"
#include "exec/launch/walk.hpp"
#include "timing/chip/workload.hpp"

namespace smsp::grid {

/// A slice of L2 carries out an atomic in passes. Each takes one sector, and at most one lane for each address in it.
struct Passes {
  double quick = 0;    ///< of requests that need no more than a whole line does
  double plain = 0;    ///< of the others
  double chained = 0;  ///< of floating-point sums, each of which has to wait for the one before

  [[nodiscard]] double cycles(const Chip& chip) const {
    return quick * chip.update_cycles / 4 +
           (plain * chip.update_integer_tenths + chained * chip.update_float_tenths) / 10;
  }
};

/// A word that is polled or set. Times are serial ones.
struct FlagAccess {
  std::uint64_t address = 0;
  std::int64_t time = 0;
  int warp = 0;
  std::uint32_t branch = 0;  ///< of a poll's loop
};

struct Meetings {
  Passes passes;
  std::vector<float> cycles_by_slice;                ///< as for integers
  std::map<std::uint64_t, double> chains_by_sector;  ///< the cycles that floating point adds to a sector's slice
  std::uint32_t busiest_atomic = 0;                  ///< the instruction with the dearest request

  double successes = 0;  ///< of compare-and-swaps in a loop
  std::map<std::uint64_t, double> successes_by_word;
  bool keeps_extremes = true;  ///< all those loops swap in a maximum or a minimum, which seldom changes its word
  double locked_cycles = 0;    ///< from those successes until the same warp has written the word again
  int fences_under_lock = 0;

  std::vector<FlagAccess> polls;
  std::vector<FlagAccess> signals;
  std::optional<FlagAccess> last_draw;  ///< of a ticket
  std::optional<std::int64_t> starts_dependents;
  std::optional<std::int64_t> awaits_dependency;
  std::vector<Mark> marks;              ///< what the polls and signals come to, once all clusters are known
  std::set<std::uint32_t> timed_polls;  ///< the branches of the loops whose waiting the chip's simulation times
};

class MeetingRecorder {
 public:
  /// All three must outlive this.
  MeetingRecorder(const exec::Execution& execution, const Chip& chip, Meetings& into)
      : execution_(execution), chip_(chip), meetings_(into) {}

  /// For an instruction that meets others.
  void note(const exec::Touched& touched);
  void note(const exec::Milestone& milestone);

 private:
  /// A warp's last read, which turns out to be a poll if the branch of a polling loop follows.
  struct Read {
    std::vector<std::uint64_t> addresses;  ///< one for each lane
    std::uint32_t instruction = 0;
    std::uint64_t times = 1;
  };
  struct Lock {
    Read taken_by;
    std::int64_t since = 0;
  };

  void note_atomic(const exec::Touched& touched, std::span<const std::uint64_t> sorted_addresses);
  void note_write(const exec::Touched& touched, std::span<const std::uint64_t> addresses);
  void note_poll(const Read& read, const exec::Milestone& milestone);

  const exec::Execution& execution_;
  const Chip& chip_;
  Meetings& meetings_;
  double dearest_request_ = 0;
  std::map<int, Read> last_reads_;  ///< by warp
  std::map<int, Lock> locks_;       ///< by the warp that holds it
};

}  // namespace smsp::grid
