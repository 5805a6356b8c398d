// Which lanes of a warp run, and where the others wait.
#pragma once

#include <vector>

#include "exec/path.hpp"
#include "exec/values/registers.hpp"

namespace smsp::exec {

// WARPSYNC and BAR have no barrier register, so two unused slots stand for them.
inline constexpr Slot kAtWarpSync = kUnknown;
inline constexpr Slot kAtBlockBarrier = kMissing;

/// A diverged warp runs one group of lanes until that waits or exits, and then resumes the group that was suspended
/// last. Groups reconverge only at a barrier such as BSYNC or WARPSYNC, never just because they reach the same address.
class Convergence {
 public:
  explicit Convergence(LaneMask lanes) : active_(lanes), alive_(lanes) {}

  [[nodiscard]] LaneMask active() const { return active_; }
  [[nodiscard]] LaneMask alive() const { return alive_; }
  [[nodiscard]] std::uint32_t pc() const { return pc_; }
  [[nodiscard]] std::size_t call_depth() const { return calls_.size(); }
  [[nodiscard]] LaneMask waiting_at(Slot barrier) const;
  [[nodiscard]] bool others_are_ready() const;

  /// Starts again from the first instruction. All lanes have exited, or none has run.
  void restart(LaneMask lanes) {
    active_ = alive_ = lanes;
    pc_ = 0;
    suspended_.clear();
    calls_.clear();
  }

  /// Moves the active lanes. The functions below expect `pc()` to be past the current instruction already.
  void go_to(std::uint32_t pc) { pc_ = pc; }

  Flow branch(LaneMask taken, std::uint32_t target) {
    if (taken == 0) return Flow::onward;
    if (taken != active_) {  // those that fall through go first, also out of a loop
      suspend(taken, target);
      return Flow::diverge;
    }
    pc_ = target;
    return Flow::jump;
  }
  Flow call(LaneMask taken, std::uint32_t target);
  /// Lanes that return with no call outstanding exit instead.
  Flow ret(LaneMask taken);
  Flow exit(LaneMask taken);
  /// Suspends `lanes`, which will later resume at `pc`.
  void suspend(LaneMask lanes, std::uint32_t pc);
  /// `lanes` wait until all of `members` have reached the same `barrier`, as at a BSYNC.
  Flow converge(LaneMask lanes, Slot barrier, LaneMask members) {
    return (members & alive_ & ~lanes) == 0 ? Flow::onward : wait(lanes, barrier, members);
  }
  /// As WARPSYNC.COLLECTIVE: `members` may arrive at different copies of one piece of code. They all run the copy of
  /// the last, and `ret` then takes each to its own `sequel`.
  Flow collect(LaneMask members, std::uint32_t sequel);
  /// Removes `lanes` from those that `barrier` waits for, as BREAK does.
  void break_from(LaneMask lanes, Slot barrier);
  /// Lets other lanes go first.
  Flow yield();
  /// Lets the lanes that wait at a BSYNC go on without the others. Returns whether there were any.
  bool release_convergence_barriers();

  bool operator==(const Convergence&) const = default;

 private:
  struct Group {
    LaneMask lanes = 0;
    std::uint32_t pc = 0;
    Slot barrier = kZero;
    LaneMask members = 0;  ///< none when it is ready

    /// A recursion uses one barrier register at several depths, and only the members tell those uses apart.
    [[nodiscard]] bool waits_with(const Group& other) const {
      return barrier == other.barrier && members == other.members;
    }
    bool operator==(const Group&) const = default;
  };
  struct Call {
    LaneMask lanes = 0;
    std::uint32_t return_pc = 0;

    bool operator==(const Call&) const = default;
  };

  Flow wait(LaneMask lanes, Slot barrier, LaneMask members);
  [[nodiscard]] bool is_complete(const Group& waiting) const;
  void release(Group waiting);
  void resume(std::size_t index);
  Flow switch_to_other_lanes();

  LaneMask active_;
  LaneMask alive_;
  std::uint32_t pc_ = 0;
  std::vector<Group> suspended_;
  std::vector<Call> calls_;
};

}  // namespace smsp::exec
