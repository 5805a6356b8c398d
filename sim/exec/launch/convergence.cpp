#include "exec/launch/convergence.hpp"

#include <algorithm>

namespace smsp::exec {

LaneMask Convergence::waiting_at(Slot barrier) const {
  LaneMask lanes = 0;
  for (const Group& group : suspended_) lanes |= group.barrier == barrier ? group.lanes : 0;
  return lanes;
}

bool Convergence::others_are_ready() const {
  return std::any_of(suspended_.begin(), suspended_.end(), [](const Group& group) { return group.members == 0; });
}

void Convergence::suspend(LaneMask lanes, std::uint32_t pc) {
  if (lanes != 0) suspended_.push_back({lanes, pc});
  active_ &= ~lanes;
}

Flow Convergence::call(LaneMask taken, std::uint32_t target) {
  if (taken != 0) calls_.push_back({taken, pc_});
  return branch(taken, target);
}

Flow Convergence::ret(LaneMask taken) {
  if (taken == 0) return Flow::onward;
  const LaneMask before = active_;
  for (auto call = calls_.rbegin(); call != calls_.rend() && taken != 0; ++call) {
    LaneMask returning = call->lanes & taken;
    call->lanes &= ~returning;
    taken &= ~returning;
    if (returning != 0 && active_ != before && suspended_.back().pc == call->return_pc) {
      returning |= suspended_.back().lanes;
      suspended_.pop_back();
    }
    suspend(returning, call->return_pc);
  }
  std::erase_if(calls_, [](const Call& call) { return call.lanes == 0; });
  if (taken != 0) return exit(taken);
  if (active_ != 0) return Flow::diverge;
  resume(suspended_.size() - 1);
  return active_ == before ? Flow::jump : Flow::diverge;
}

Flow Convergence::exit(LaneMask taken) {
  alive_ &= ~taken;
  active_ &= ~taken;
  if (alive_ == 0) return Flow::exit;
  return active_ != 0 ? Flow::onward : switch_to_other_lanes();
}

Flow Convergence::wait(LaneMask lanes, Slot barrier, LaneMask members) {
  const Group arriving{lanes, pc_, barrier, members};
  const auto earlier = std::find_if(suspended_.begin(), suspended_.end(),
                                    [&](const Group& group) { return group.waits_with(arriving) && group.pc == pc_; });
  const LaneMask all = earlier == suspended_.end() ? lanes : lanes | earlier->lanes;
  if (earlier != suspended_.end()) suspended_.erase(earlier);
  suspended_.push_back({all, pc_, barrier, members});
  active_ &= ~lanes;
  if (active_ != 0) return Flow::diverge;
  if (!is_complete(arriving)) return switch_to_other_lanes();
  release(arriving);
  resume(suspended_.size() - 1);
  return Flow::onward;
}

Flow Convergence::collect(LaneMask members, std::uint32_t sequel) {
  calls_.push_back({active_, sequel});
  for (Group& group : suspended_) {
    if (group.waits_with({.barrier = kAtWarpSync, .members = members})) group.pc = pc_;
  }
  return converge(active_, kAtWarpSync, members);
}

void Convergence::break_from(LaneMask lanes, Slot barrier) {
  for (Group& group : suspended_) {
    if (group.barrier == barrier) group.members = (group.members & ~lanes) | group.lanes;
  }
}

Flow Convergence::yield() {
  suspended_.insert(suspended_.begin(), {active_, pc_});
  return switch_to_other_lanes();
}

bool Convergence::release_convergence_barriers() {
  bool any = false;
  for (Group& group : suspended_) {
    if (group.barrier < kFirstBarrier) continue;
    group = {group.lanes, group.pc};
    any = true;
  }
  return any;
}

bool Convergence::is_complete(const Group& waiting) const {
  LaneMask absent = waiting.members & alive_;
  for (const Group& group : suspended_) absent &= group.waits_with(waiting) ? ~group.lanes : kAllLanes;
  return absent == 0;
}

void Convergence::release(Group waiting) {
  for (Group& group : suspended_) {
    if (group.waits_with(waiting)) group = {group.lanes, group.pc};
  }
}

void Convergence::resume(std::size_t index) {
  active_ = suspended_[index].lanes;
  pc_ = suspended_[index].pc;
  suspended_.erase(suspended_.begin() + static_cast<std::ptrdiff_t>(index));
}

Flow Convergence::switch_to_other_lanes() {
  auto ready =
      std::find_if(suspended_.rbegin(), suspended_.rend(), [&](const Group& group) { return is_complete(group); });
  // When all wait for each other, the hardware releases a convergence barrier rather than hang.
  if (ready == suspended_.rend()) {
    ready = std::find_if(suspended_.rbegin(), ready, [](const Group& group) { return group.barrier >= kFirstBarrier; });
  }
  const std::size_t index = ready == suspended_.rend() ? suspended_.size() - 1 : suspended_.rend() - ready - 1;
  if (suspended_[index].members != 0) release(suspended_[index]);
  resume(index);
  return Flow::resume;
}

}  // namespace smsp::exec
