#include "exec/launch/warp.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "exec/launch/addresses.hpp"
#include "exec/values/lanewise.hpp"

namespace smsp::exec {
namespace {

constexpr std::size_t kDeepestCall = 1024;
constexpr Word kBlockBarriers = 16;
constexpr Word kTableEntryBytes = 4;
// Meetings that have no register of their own.
constexpr Slot kAtWarpSync = kUnknown;
constexpr Slot kAtBlockBarrier = kMissing;

LaneMask lanes_of_warp(const Dim3& block, int warp) {
  return kAllLanes >> (kWarpLanes - std::min<std::uint64_t>(block.size() - warp * kWarpLanes, kWarpLanes));
}

void set_special_registers(const LaunchShape& shape, const WarpPlace& place, Registers& registers) {
  constexpr int kWarpIdShift = 8;
  const auto set = [&](Slot slot, auto of_lane) {
    LaneWords words;
    for (Word lane = 0; lane < kWarpLanes; ++lane) words[lane] = static_cast<Word>(of_lane(lane));
    registers.write(slot, words, kAllLanes, kAllLanes);
  };
  const Dim3& size = shape.block;
  const Word first = place.warp * kWarpLanes;
  if (size.x == size.size()) {
    set(kThreadX, [&](Word lane) { return first + lane; });
  } else {
    set(kThreadX, [&](Word lane) { return (first + lane) % size.x; });
    set(kThreadY, [&](Word lane) { return (first + lane) / size.x % size.y; });
    set(kThreadZ, [&](Word lane) { return (first + lane) / size.x / size.y; });
  }
  set(kLane, [](Word lane) { return lane; });
  set(kLaneEqual, [](Word lane) { return kLaneBit[lane]; });
  set(kLanesBelow, [](Word lane) { return kLaneBit[lane] - 1; });
  set(kLanesUpTo, [](Word lane) { return 2 * kLaneBit[lane] - 1; });
  set(kThreadInGrid, [&](Word lane) { return place.block * size.size() + first + lane; });
  const auto set_for_warp = [&](Slot slot, Word value) { registers.write(slot, value, kAllLanes, kAllLanes); };
  const Dim3 block = shape.grid.point(place.block);
  set_for_warp(kWarp, place.warp);
  set_for_warp(kBlockX, block.x);
  set_for_warp(kBlockY, block.y);
  set_for_warp(kBlockZ, block.z);
  set_for_warp(kRank, place.rank);
  set_for_warp(kSm, low_word(place.block % shape.sms));
  set_for_warp(kVirtualId, place.resident << kWarpIdShift);
}

Truth both(const Truth& a, const Truth& b) {
  const auto settled = [&](LaneMask Truth::*sure) {
    return (a.*sure & b.*sure) | (a.*sure & ~a.bits) | (b.*sure & ~b.bits);
  };
  return {a.bits & b.bits, settled(&Truth::known), settled(&Truth::likely)};
}

int distinct_values(const Registers& registers, Slot slot, LaneMask lanes) {
  if (registers.uniform(slot)) return 1;
  int count = 0;
  for (; lanes != 0; ++count) {
    const Word word = registers.word(slot, first_lane(lanes));
    for_each_lane(lanes, [&](int lane) { lanes &= registers.word(slot, lane) == word ? ~kLaneBit[lane] : kAllLanes; });
  }
  return count;
}

}  // namespace

Warp::Warp(Execution& execution, const WarpPlace& place, FollowedMemory* memory, const Synchronisation* mbarriers)
    : execution_(&execution),
      mbarriers_(mbarriers),
      registers_(execution.plan.slots, lanes_of_warp(execution.plan.shape.block, place.warp)),
      lanes_(registers_.alive),
      // Steps of the golden ratio spread any run of warps evenly.
      guesses_(execution.plan, (scramble(low_word(place.block)) + place.warp) * 0x9e3779b9U),
      place_(place) {
  set_special_registers(execution.plan.shape, place, registers_);
  registers_.memory = memory != nullptr ? memory : &execution.initial_memory;
  registers_.rank = place.rank;
  registers_.warp_in_cluster = place.rank * execution.plan.shape.warps() + place.warp;
  registers_.stand_ins = all_or_none(execution.trial == nullptr);
}

inline void Warp::run(std::uint32_t first_action, std::uint32_t end_action, LaneMask active) {
  const Action* actions = execution_->plan.actions.data();
  for (std::uint32_t index = first_action; index < end_action; ++index) execute(actions[index], registers_, active);
}

bool Warp::next(Step& step) {
  const Plan& plan = execution_->plan;
  const Plan::Start start = plan.starts[pc()];
  const Stop& stop = plan.stops[start.stop];
  const LaneMask active = lanes_.active();
  step.first = std::exchange(step_begun_, std::nullopt).value_or(pc());
  step.last = stop.instruction;
  run(start.first_action, stop.first_action, active);

  step.details = {.lanes = active & registers_.test(stop.event.guard).passing()};
  step.details.idle_lanes = std::popcount(lanes_.alive() & ~active);
  lanes_.go_to(stop.instruction + 1);
  if (!take_event(stop, step)) {
    lanes_.go_to(stop.instruction);
    step_begun_ = step.first;
    return false;
  }
  if (unsignalled_ == 0) run(stop.first_action, stop.end_action, active);

  // A fragment may lack its EXIT.
  while (pc() == plan.starts.size() && step.details.flow != Flow::exit)
    step.details.flow = lanes_.exit(lanes_.active());
  registers_.alive = lanes_.alive();
  return true;
}

/// Returns false if the warp has to wait. It has then changed nothing.
inline bool Warp::take_event(const Stop& stop, Step& step) {
  const Event& event = stop.event;
  Step::Details& details = step.details;
  if (event.steers()) {
    details.flow = steer(stop, step);
    return true;
  }
  if (details.lanes == 0) {
    // A shared access passes the banks even with no lane.
    if (event.kind == Event::Kind::shared) details.wavefronts = details.ideal_wavefronts = 1;
    return true;
  }
  if (event.is_access()) {
    if (event.in_plain_words && !read_mbarrier_word(stop, details)) return false;
    if (stop.draws_ticket && tickets_allowed_ == 0) return false;
    if (stop.draws_ticket) --tickets_allowed_;
    access(stop, step);
    return true;
  }
  switch (event.kind) {
    case Event::Kind::mbarrier: return signal(stop, step);
    case Event::Kind::bulk_copy: bulk_copy(stop, details); break;
    case Event::Kind::cluster_barrier: details.signal = event.signal; break;
    case Event::Kind::sleep: details.count = value(stop, event.operand, details.lanes); break;
    case Event::Kind::shuffle: details.wavefronts = details.ideal_wavefronts = 1; break;
    case Event::Kind::constant:
      details.wavefronts = distinct_values(registers_, event.operand.slot, details.lanes);
      details.ideal_wavefronts = 1;
      break;
    default: details.flow = synchronise(stop, step);
  }
  return true;
}

void Warp::guess(const Stop& stop, Assumed what) {
  execution_->assumptions.note(stop.instruction, what);
  guessed_ = true;
}

Word Warp::value(const Stop& stop, const Source& source, LaneMask lanes, Word otherwise) {
  const int lane = first_lane(lanes);
  if ((registers_.known(source.slot) & kLaneBit[lane]) != 0) return registers_.read(source, lane);
  guess(stop, Assumed::operand);
  return otherwise;
}

inline LaneMask Warp::taking(const Stop& stop) {
  const LaneMask active = lanes_.active();
  Truth truth = registers_.test(stop.event.guard);
  if (!stop.event.condition.always()) truth = both(truth, registers_.test(stop.event.condition));
  const LaneMask unknown = active & ~truth.known;
  LaneMask taken = active & truth.known & truth.bits;
  guessed_ |= unknown != 0;
  if (unknown != 0) taken |= guesses_.decide(*execution_, stop, truth, unknown, lanes_.call_depth());
  if (const Fork& fork = stop.fork; fork.loop >= 0) {
    if (taken == (fork.leaves_if_taken ? active : 0)) {
      guesses_.leaves(execution_->plan, fork.loop);
    } else if (unknown == 0) {
      guesses_.stays_in(fork.loop);
    }
  }
  return taken;
}

/// The operand is the place of an entry in the table.
Flow Warp::jump_by_table(const Stop& stop, LaneMask taken) {
  const Event& event = stop.event;
  if (execution_->plan.program.instructions[stop.instruction].cases.empty()) {
    guess(stop, Assumed::case_order);
  }
  const bool on_data = (taken & ~registers_.known(event.operand.slot)) != 0;
  if (on_data) guess(stop, Assumed::random_case);
  const Word detour = on_data ? guesses_.detours(stop) : 0;
  const auto target = [&](int lane) {
    return event.cases[(registers_.read(event.operand, lane) / kTableEntryBytes + detour) % event.cases.size()];
  };
  // One case at a time: the lanes with another run the jump again.
  const std::uint32_t to = target(first_lane(taken));
  LaneMask others = 0;
  for_each_lane(taken, [&](int lane) { others |= target(lane) != to ? kLaneBit[lane] : 0; });
  lanes_.set_aside(others, stop.instruction);
  const Flow flow = lanes_.branch(taken & ~others, to);
  return others != 0 ? Flow::diverge : flow;
}

Flow Warp::steer(const Stop& stop, Step& step) {
  const Event& event = stop.event;
  const LaneMask active = lanes_.active();
  if (event.kind == Event::Kind::branch_if_diverged || event.kind == Event::Kind::branch_if_converged) {
    const LaneMask absent = value(stop, event.operand, active, active) & lanes_.alive() & ~step.details.lanes;
    return lanes_.branch((absent != 0) == (event.kind == Event::Kind::branch_if_diverged) ? active : 0, event.target);
  }
  const LaneMask taken = step.details.lanes = taking(stop);
  if (taken == 0) return Flow::onward;
  switch (event.kind) {
    case Event::Kind::branch: return lanes_.branch(taken, event.target);
    case Event::Kind::branch_together: return lanes_.branch(active, event.target);
    case Event::Kind::branch_by_table: return jump_by_table(stop, taken);
    case Event::Kind::call:
      if (lanes_.call_depth() < kDeepestCall) return lanes_.call(taken, event.target);
      throw error_at(execution_->plan.program, stop.instruction,
                     fmt::format("calls nest more than {} deep", kDeepestCall));
    case Event::Kind::call_outside: guess(stop, Assumed::outside_call); return Flow::jump;
    case Event::Kind::ret: return lanes_.ret(taken);
    case Event::Kind::trap:
    case Event::Kind::failed_assertion: return trap(stop, taken);
    default: return lanes_.exit(taken);
  }
}

/// On the GPU a trap ends the whole launch with an error. One that only a guess has led to need not be real.
Flow Warp::trap(const Stop& stop, LaneMask lanes) {
  if (!guessed_) {
    const Instruction& instruction = execution_->plan.program.instructions[stop.instruction];
    const SourceLine& source = instruction.source;
    throw error_at(
        execution_->plan.program, stop.instruction,
        fmt::format("the launch would fail: thread {} of block {} {} at {:#x}{}",
                    place_.warp * kWarpLanes + first_lane(lanes), place_.block,
                    stop.event.kind == Event::Kind::trap ? "traps" : "fails an assertion", instruction.address,
                    source.line > 0 ? fmt::format(" ({}:{})", source.file, source.line) : ""));
  }
  guess(stop, Assumed::trap);
  return lanes_.exit(lanes);
}

Flow Warp::synchronise(const Stop& stop, Step& step) {
  const Event& event = stop.event;
  Step::Details& details = step.details;
  LaneMask lanes = details.lanes;
  switch (event.kind) {
    case Event::Kind::open_region: registers_.write(event.barrier, lanes, kAllLanes, kAllLanes); return Flow::onward;
    case Event::Kind::leave_region:
      lanes &= registers_.test(event.condition).passing();
      registers_.write(event.barrier, registers_.scalar(event.barrier) & ~lanes, kAllLanes, kAllLanes);
      lanes_.excuse(lanes, event.barrier);
      return Flow::onward;
    case Event::Kind::close_region: return lanes_.meet(lanes, event.barrier, registers_.scalar(event.barrier));
    case Event::Kind::warp_sync: {
      const LaneMask members = value(stop, event.operand, lanes, lanes);
      const Flow flow = lanes_.meet(lanes, kAtWarpSync, members);
      const LaneMask together = lanes_.active();
      if (flow != Flow::onward || (together & ~lanes) == 0 || (members & lanes_.alive() & ~together) != 0) return flow;
      lanes_.go_to(stop.instruction);  // lanes that came apart run it once more, together
      return Flow::resume;
    }
    case Event::Kind::collective: {  // one mask at a time
      const LaneMask members = value(stop, event.operand, lanes, lanes) | kLaneBit[first_lane(lanes)];
      lanes_.set_aside(lanes & ~members, stop.instruction);
      return lanes_.meet(lanes & members, kAtWarpSync, members);
    }
    case Event::Kind::block_barrier:
    case Event::Kind::block_arrive:
      details.barrier = value(stop, event.operand, lanes) % kBlockBarriers;
      details.count = value(stop, event.amount, lanes);
      if (event.kind == Event::Kind::block_arrive || lanes != lanes_.active()) return Flow::onward;
      // A diverged warp arrives once, with its first lanes: the last might exit instead.
      if (lanes_.waiting_at(kAtBlockBarrier) != 0) details.lanes = 0;
      return lanes_.meet(lanes, kAtBlockBarrier, kAllLanes);
    default: return Flow::onward;
  }
}

void Warp::access(const Stop& stop, Step& step) {
  if ((step.details.lanes & ~registers_.test(stop.event.guard).known) != 0) {
    execution_->assumptions.note(stop.instruction, Assumed::guard);
  }
  if (execution_->trial != nullptr && !guessed_) note_shared_reach(*execution_, stop, registers_, step.details.lanes);
  describe_access(*execution_, stop, registers_, place_.resident, step);
}

}  // namespace smsp::exec
