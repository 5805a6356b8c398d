// What an instruction computes, decoded once into a form that runs fast. One instruction may be several actions.
#pragma once

#include <array>

#include "exec/values/registers.hpp"

namespace smsp::exec {

class ConstantBank;
struct LaneKernel;

/// How an action finds the generic address of a load or a store.
enum class Addressing : std::uint8_t {
  generic,
  global,
  own_shared,      ///< in the block's own shared memory, whichever rank the address names
  cluster_shared,  ///< in that of the block which the address names
};

struct Action {
  using Function = void (*)(const Action&, Registers&, LaneMask active);

  struct Run {
    constexpr Run(Function tracking = nullptr, const LaneKernel* loop = nullptr) : function(tracking), kernel(loop) {}
    void operator()(const Action& action, Registers& registers, LaneMask active) const {
      function(action, registers, active);
    }

    Function function;
    const LaneKernel* kernel;  ///< if there is one, it does the same wherever all values are known
  };

  /// Says what the action does when an input is unknown. An unknown value still has bits, called its stand-in, which
  /// are pseudo-random.
  enum class Kind : std::uint8_t {
    integer,     ///< the result is unknown, but follows the input's stand-in, so that addresses keep their shape
    floating,    ///< the result is unknown, and not worth computing
    comparison,  ///< the result is a guess that does not look at the input
    selection,   ///< the result may be known all the same
    data,        ///< the result is unknown whatever the inputs
    spill,       ///< writes local memory
    reload,      ///< reads local memory
    load,        ///< reads shared or global memory, where it may find a known value
    store,       ///< writes there; an atomic in shared memory reads too
    ticket,      ///< an atomic on a counter in global memory
  };

  Run run{nullptr, nullptr};
  Kind kind = Kind::integer;
  Addressing addressing = Addressing::generic;  ///< of a load, a store or a ticket
  bool uniform = false;                         ///< runs for the whole warp, whichever lanes are active
  bool linear = false;  ///< adds or compares its sources, so a counted loop over it can be skipped
  Condition guard;
  std::array<Condition, 3> conditions{};
  std::array<Flag, 2> flag_results{kFlagSink, kFlagSink};
  std::array<Slot, 2> results{kSink, kSink};
  Word mode = 0;  ///< modifiers, in a form that `run` chooses
  std::array<Source, 6> sources{};
  std::uint32_t instruction = 0;
  const ConstantBank* bank = nullptr;
};

inline void execute(const Action& action, Registers& registers, LaneMask active) {
  if (action.guard.always()) {
    action.run(action, registers, action.uniform ? kAllLanes : active);
    return;
  }
  const Truth guard = registers.test(action.guard);
  const LaneMask passing = active & guard.passing();
  if (passing != 0) action.run(action, registers, action.uniform ? kAllLanes : passing);
  if (const LaneMask unknown_guard = active & ~guard.known; unknown_guard != 0) {
    const LaneMask lanes = action.uniform ? kAllLanes : unknown_guard;
    for (const Slot slot : action.results) registers.set_known(slot, 0, lanes);
    for (const Flag flag : action.flag_results) registers.forget(flag, lanes);
  }
}

/// Makes `result` unknown, with a stand-in that follows from `seed`: the same in the lanes where that is.
Action unknown_value(Slot result, Slot seed, Word salt, Word keep = ~Word{0});

}  // namespace smsp::exec
