// The mutable state that is shared by all the warps that one host thread executes.
#pragma once

#include "exec/launch/access.hpp"
#include "exec/launch/plan.hpp"
#include "exec/values/followed_memory.hpp"

namespace smsp::exec {

struct Execution {
  /// The access that went furthest into shared memory, on a path with no guess.
  struct SharedReach {
    Word end = 0;
    std::uint32_t instruction = 0;
  };

  explicit Execution(const Plan& to_run, MemoryTrial* memory_trial = nullptr)
      : plan(to_run),
        assumptions(plan.assumptions),
        memos(plan.memos),
        initial_memory(plan.constants, plan.buffers, nullptr, memory_trial),
        trial(memory_trial),
        buffer_of_access(memory_trial != nullptr ? plan.starts.size() : 0) {}

  const Plan& plan;
  Assumptions assumptions;
  std::vector<AccessMemo> memos;
  FollowedMemory initial_memory;   ///< for warps that do not interact, and so store nothing that is followed
  std::vector<LineAccess> copied;  ///< the lines in global memory of the last bulk copy
  LaneAddresses met_at{};          ///< the addresses of the last access that meets others (StepEnd::meets_others)
  LaneMask swapped = 0;            ///< the lanes that succeeded, if that was a compare-and-swap in shared memory

  /// How far the warps of one run may look ahead in all. After that the model's own limit ends an endless run.
  std::uint64_t look_ahead_steps = 0;
  std::uint64_t steps_looked_ahead = 0;

  // A trial takes all unknown data as zero, and notes what it meets.
  MemoryTrial* trial;
  std::vector<const Buffer*> buffer_of_access;  ///< by instruction
  SharedReach shared_reach;
  bool leaves_clusters = false;  ///< one has ended while there were others for it to cancel
};

}  // namespace smsp::exec
