// A launch, decoded and sliced once for all its warps. It does not change while they run.
#pragma once

#include <set>
#include <span>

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
  bool polls = false;  ///< the branch of a loop that waits for another thread, or for time to pass
  bool meets_others =
      false;  ///< in a survey: a global atomic, or a strong access by which blocks may wait for each other
  bool carries_data = false;  ///< a copy whose known data a load from shared memory may need
};

/// How much of a launch a plan computes.
enum class Extent : std::uint8_t {
  branches,  ///< the way that each warp takes, which is all that counting its work needs
  timers,    ///< the way that each warp takes while timers go on (timers.hpp)
  survey,    ///< the way, what leaves the SM, and the accesses that `Scope::differing` names
  timing,    ///< everything that the model times
};

struct Scope {
  Extent extent = Extent::timing;
  std::vector<bool> differing;  ///< by instruction: side effects that need not be the same in all blocks
  std::vector<bool> followed;   ///< by instruction: the loads that look for known data, and the stores that keep it
  std::vector<const Buffer*> buffer_of_access;  ///< by instruction
  std::set<std::uint32_t> carriers;             ///< the copies to shared memory that take known data along
  std::optional<std::uint32_t> first_wave;      ///< of clusters, if those cancel the launch of all the others
};

struct Plan {
  /// Where a step that begins at some instruction finds its work.
  struct Start {
    std::uint32_t first_action = 0;
    std::uint32_t stop = 0;
    bool is_private = false;  ///< the step only computes and branches
  };

  /// `compiled`, `banks` and `allocations` must outlive the plan. Throws InputError.
  Plan(const CompiledKernel& compiled, const ConstantBank& banks, const Buffers& allocations, const DataBehaviour& data,
       const Scope& scope);

  [[nodiscard]] const StepEnd& stop_at(std::uint32_t instruction) const { return stops[starts[instruction].stop]; }
  [[nodiscard]] std::span<const Action> actions_of(std::uint32_t instruction) const {
    const std::size_t end = instruction + 1 < starts.size() ? starts[instruction + 1].first_action : actions.size();
    return std::span(actions).first(end).subspan(starts[instruction].first_action);
  }

  const CompiledKernel& kernel;
  const Program& program;
  const ConstantBank& constants;
  const Buffers& buffers;
  const LaunchShape& shape;
  Extent extent;
  Dim3 started;  ///< the clusters that run: the grid, or a row of its first ones if they cancel the others
  std::vector<Action> actions;  ///< the slice, in program order
  std::vector<Start> starts;    ///< by instruction
  std::vector<StepEnd> stops;
  std::vector<Slot> slots;  ///< the registers that a warp needs, in ascending order
  int counters = 0;
  int memos = 0;
  Assumptions assumptions;  ///< those that the code shows before it runs
  bool draws_tickets = false;
  bool polls = false;
  /// Each cluster may go by its own part of a buffer's content, which can make any of them differ from the others.
  bool follows_content = false;
  /// The warps of a cluster wait for each other's stores or signals, so they have to be executed together.
  bool warps_interact = false;
  bool warps_are_alike = false;  ///< one warp of a cluster stands for all, as far as this plan goes
};

InputError error_at(const Program& program, std::size_t index, std::string_view cause);

}  // namespace smsp::exec
