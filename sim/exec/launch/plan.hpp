// A launch, decoded and sliced once for all its warps. It does not change while they run.
#pragma once

#include <set>

#include "exec/compiled_kernel.hpp"
#include "exec/launch/assumptions.hpp"

namespace smsp::exec {

/// An instruction that ends a step, with all that is known about it beforehand. A step is a run of straight-line
/// instructions up to one with a side effect, such as a branch, a barrier or a memory access.
struct StepEnd {
  std::uint32_t instruction = 0;
  std::uint32_t first_action = 0;  ///< its own actions, which run after its side effect
  std::uint32_t end_action = 0;
  int memo = 0;     ///< for an access: the index of its first AccessMemo
  int counter = 0;  ///< for a conditional branch: the index of its count in Guesses
  SideEffect effect;
  Fork fork;
  std::optional<std::uint64_t> trips;
  std::optional<double> share_taken;
  std::optional<AccessPattern> pattern;
  const Buffer* buffer = nullptr;  ///< the buffer that an access through unknown data stays in
  bool draws_ticket = false;
  bool carries_data = false;  ///< a copy whose known data a load from shared memory may need
};

/// What a plan computes, beyond the way that each warp takes.
struct Scope {
  /// Everything that the model times. Otherwise only what leaves the SM, which is all that a survey of the grid needs.
  bool for_timing = true;
  std::vector<bool> followed;  ///< by instruction: the loads that look for known data, and the stores that keep it
  std::vector<const Buffer*> buffer_of_access;  ///< by instruction
  std::set<std::uint32_t> carriers;             ///< the copies to shared memory that take known data along
};

struct Plan {
  /// Where a step that begins at some instruction finds its work.
  struct Start {
    std::uint32_t first_action = 0;
    std::uint32_t stop = 0;
  };

  /// `compiled`, `banks` and `allocations` must outlive the plan. Throws InputError.
  Plan(const CompiledKernel& compiled, const ConstantBank& banks, const Buffers& allocations, const DataBehaviour& data,
       const Scope& scope);

  [[nodiscard]] const StepEnd& stop_at(std::uint32_t instruction) const { return stops[starts[instruction].stop]; }

  const CompiledKernel& kernel;
  const Program& program;
  const ConstantBank& constants;
  const Buffers& buffers;
  const LaunchShape& shape;
  std::vector<Action> actions;  ///< the slice, in program order
  std::vector<Start> starts;    ///< by instruction
  std::vector<StepEnd> stops;
  std::vector<Slot> slots;  ///< the registers that a warp needs, in ascending order
  int counters = 0;
  int memos = 0;
  Assumptions assumptions;  ///< those that the code shows before it runs
  bool draws_tickets = false;
  /// The warps of a cluster wait for each other's stores or signals, so they have to be executed together.
  bool warps_interact = false;
};

InputError error_at(const Program& program, std::size_t index, std::string_view cause);

}  // namespace smsp::exec
