// The model's entry: runs jobs on one SM, or on those of one cluster, and counts what happened.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "arch/arch.hpp"
#include "exec/launch/deadlock.hpp"
#include "support/error.hpp"
#include "timing/sm/base/counts.hpp"
#include "timing/sm/base/job.hpp"
#include "timing/sm/base/observer.hpp"

namespace smsp {

struct RunOptions {
  bool fast_forward = true;                         ///< skips steady states, and sub-partitions that mirror the first
  std::uint64_t instruction_limit = 2'000'000'000;  ///< simulated one by one; skipped periods are free
  std::uint64_t phase = 0;                          ///< seeds the offsets at which warps start; 0: as measured
  Observer* observer = nullptr;
};

/// A run that deadlocked or passed its limit, with where each warp stood.
class RunStopped : public InputError {
 public:
  static constexpr const char* kDeadlock = exec::Deadlock::kCause;

  struct Position {
    WarpId warp;
    std::uint32_t op = 0;
    Stall reason = Stall::wait;
  };

  RunStopped(const std::string& why, std::vector<Position> where)
      : InputError(why), cause(why), warps(std::move(where)) {}
  /// The same stop with a fuller message.
  RunStopped(const RunStopped& stop, const std::string& message) : InputError(message), cause(stop.cause) {}

  std::string cause;  ///< in a few words
  std::vector<Position> warps;
  std::vector<exec::Assumption> guesses;  ///< that their paths had made, for whoever knows them to add
};

Counts run(const Arch& arch, std::span<const Job> jobs, const RunOptions& options = {});

}  // namespace smsp
