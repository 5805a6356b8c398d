// The model's entry: runs jobs on one SM and counts what happened.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "arch/arch.hpp"
#include "isa/error.hpp"
#include "model/job.hpp"
#include "model/observer.hpp"

namespace smsp {

struct RunOptions {
  bool fast_forward = true;                         ///< skips steady states, and sub-partitions that mirror the first
  std::uint64_t instruction_limit = 2'000'000'000;  ///< simulated one by one; skipped periods are free
  std::uint64_t phase = 0;                          ///< seeds the offsets at which warps start; 0: as measured
  Observer* observer = nullptr;
};

struct PipeCounts {
  std::uint64_t instructions = 0;
  std::uint64_t busy_cycles = 0;  ///< summed over the pipe's instances

  bool operator==(const PipeCounts&) const = default;
};

struct JobCounts {
  Cycle cycles = 0;  ///< until its last warp ended
  std::uint64_t instructions = 0;
  double clock = 1;  ///< the share of its full clock to which the GPU slows until then

  bool operator==(const JobCounts&) const = default;
};

struct Counts {
  Cycle cycles = 0;
  std::uint64_t instructions = 0;
  std::uint64_t issued = 0;        ///< with second issues
  std::uint64_t issue_cycles = 0;  ///< cycles with an issue, summed over the sub-partitions
  std::uint64_t warp_cycles = 0;   ///< counted apart from `stalls`, which add up to it
  std::uint64_t shared_wavefronts = 0;
  StallCycles stalls{};
  std::vector<PipeCounts> pipes;  ///< as Arch::pipes
  std::vector<JobCounts> jobs;

  bool operator==(const Counts&) const = default;
};

/// A run that deadlocked or passed its limit, with where each warp stood.
class RunStopped : public InputError {
 public:
  struct Position {
    WarpId warp;
    std::uint32_t op = 0;
    Stall reason = Stall::wait;
  };

  RunStopped(const std::string& cause, std::vector<Position> where) : InputError(cause), warps(std::move(where)) {}

  std::vector<Position> warps;
};

Counts run(const Arch& arch, std::span<const Job> jobs, const RunOptions& options = {});

}  // namespace smsp
