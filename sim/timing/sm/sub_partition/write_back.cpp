#include "timing/sm/sub_partition/write_back.hpp"

#include "timing/sm/mio/agenda.hpp"

namespace smsp {

WriteBack::WriteBack(const Arch& arch, Alarms& alarms, ResultBus& bus)
    : alarms_(alarms),
      bus_(bus),
      write_after_(arch.registers.write_after),
      booked_ahead_(arch.registers.read_window - 1 + write_after_),
      patience_(arch.registers.load_wait),
      turn_(arch.registers.load_turn) {}

bool WriteBack::arrive(const Notice& notice, RegisterPorts& ports, Cycle now) {
  Load load{notice.parts, notice.warp, notice.value, now + 1 - notice.parts.cycles()};
  const bool first_in_line = waiting_.empty();
  if (!first_in_line || !write(load, ports, now)) {
    waiting_.push_back(load);
    if (first_in_line) look_again(now);
    return false;
  }
  const bool on_time = load.due == now + 1;
  if (!on_time) release(load, now);
  return on_time;
}

void WriteBack::proceed(RegisterPorts& ports, Cycle now) {
  auto load = waiting_.begin();
  for (; load != waiting_.end() && write(*load, ports, now); ++load) release(*load, now);
  waiting_.erase(waiting_.begin(), load);
  if (!waiting_.empty()) look_again(now);
}

/// Returns false if the rest depends on math that has yet to issue.
bool WriteBack::write(Load& load, RegisterPorts& ports, Cycle now) {
  for (; !load.parts.empty(); load.parts.pop(), ++load.due) {
    if (load.parts.front() == 0) continue;
    for (free_ = std::max(free_, load.due);; ++free_) {
      const bool overdue = free_ - patience_ >= blocked_since_;
      if (free_ >= turn_ends_ && free_ >= now + booked_ahead_ + (overdue ? 1 : 0)) return false;
      if (free_ >= turn_ends_ && !overdue && (ports.banks_written(free_ - write_after_) & load.parts.front()) != 0) {
        blocked_since_ = std::min(blocked_since_, free_);
      } else if (!bus_.taken(free_)) {
        break;
      }
    }
    if (free_ >= turn_ends_ && free_ - patience_ >= blocked_since_) {
      ports.keep_results_off(free_ - write_after_, turn_);
      turn_ends_ = free_ + turn_;
    }
    bus_.take(free_);
    blocked_since_ = kNever;
    ++free_;
  }
  load.due = free_;
  return true;
}

void WriteBack::release(const Load& load, Cycle now) {
  if (load.counter != mio::kNoCounter) alarms_.set({std::max(load.due - 1, now), load.warp, load.counter});
}

/// Sets an alarm that is early enough both to release a part whose bank proves to be free, and to take the result path
/// from math for a part that has waited too long.
void WriteBack::look_again(Cycle now) {
  const Cycle turn = std::min(blocked_since_, free_) + patience_ - booked_ahead_;
  alarms_.set({std::max(std::min(free_, turn), now + 1), waiting_.front().warp, Alarm::kWriteBack});
}

void WriteBack::describe(Description& state) const {
  // The first two describe themselves, and the next four never change.
  const auto& [alarms, bus, write_after, booked_ahead, patience, turn, free, blocked_since, turn_ends, waiting] = *this;
  // A load's first part may lie a few cycles back.
  Description earlier{state.words, state.now - ResultParts::kLongest};
  earlier.time(free);
  earlier.time(turn_ends);
  state.values(blocked_since == kNever ? kNever : blocked_since - state.now, waiting.size());
  for (const auto& [parts, warp, counter, due] : waiting) {
    state.values(parts.masks, warp, counter);
    earlier.time(due);
  }
}

}  // namespace smsp
