// Which lanes of a warp run, and where the others wait.
#pragma once

#include <vector>

#include "exec/values/registers.hpp"
#include "model/path.hpp"

namespace smsp::exec {

/// The warp stays with one group of lanes until it waits or ends, and then turns to the group last set aside. Groups
/// join only where they have waited for each other, not by chance of being at the same address.
class Convergence {
 public:
  explicit Convergence(LaneMask lanes) : active_(lanes), alive_(lanes) {}

  [[nodiscard]] LaneMask active() const { return active_; }
  [[nodiscard]] LaneMask alive() const { return alive_; }
  [[nodiscard]] std::uint32_t pc() const { return pc_; }
  [[nodiscard]] std::size_t call_depth() const { return calls_.size(); }
  [[nodiscard]] LaneMask waiting_at(Slot barrier) const;
  [[nodiscard]] bool others_are_ready() const;

  /// Moves the active lanes. Everything below takes `pc()` to be past the instruction in hand.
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
  /// Lanes that no call is waiting for exit.
  Flow ret(LaneMask taken);
  Flow exit(LaneMask taken);
  /// Leaves `lanes` at `pc`, to go on later.
  void suspend(LaneMask lanes, std::uint32_t pc);
  /// `lanes` wait until all of `members` have come to the same `barrier`: a convergence barrier, say.
  Flow converge(LaneMask lanes, Slot barrier, LaneMask members) {
    return (members & alive_ & ~lanes) == 0 ? Flow::onward : wait(lanes, barrier, members);
  }
  /// Nobody waits for `lanes` at `barrier` any longer.
  void break_from(LaneMask lanes, Slot barrier);
  /// Lets other lanes go first.
  Flow yield();

  bool operator==(const Convergence&) const = default;

 private:
  struct Group {
    LaneMask lanes = 0;
    std::uint32_t pc = 0;
    Slot barrier = kZero;
    LaneMask members = 0;  ///< none when it is ready

    /// The members tell apart the meetings of one register at two depths of a recursion.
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
