#include "model/memory/mbarriers.hpp"

#include <utility>

namespace smsp::memory {
namespace {

/// An mbarrier counts no more bytes than this.
constexpr std::int64_t kMostExpectedBytes = 1 << 20;

}  // namespace

Mbarriers::Mbarriers(const Arch& arch, Agenda& agenda, Outer& outer)
    : times_(arch.memory.mbarrier),
      round_trip_(arch.unlimited.memory_latency ? 0 : arch.memory.outer.l2_latency),
      agenda_(agenda),
      outer_(outer),
      blocks_(arch.capacity.blocks),
      warp_free_(agenda.warps.size()),
      stores_read_(agenda.warps.size()) {}

Mbarriers::Mbarrier& Mbarriers::at(int warp, std::uint32_t address) {
  std::vector<Mbarrier>& known = blocks_[agenda_.warps[warp].block];
  const auto found = std::find_if(known.begin(), known.end(), [&](const Mbarrier& m) { return m.address == address; });
  return found != known.end() ? *found : known.emplace_back(Mbarrier{address});
}

/// Returns when the unit starts on the instruction.
Cycle Mbarriers::take_turn(int warp, int interval, Cycle now) {
  const Cycle start = std::max({now, unit_free_, warp_free_[warp]});
  unit_free_ = std::max(now, unit_free_) + interval;
  warp_free_[warp] = start + interval + times_.warp_interval;
  return start;
}

void Mbarriers::signal(int warp, const Step::Details& details, Counters counters, Cycle not_before, Cycle now) {
  const Cycle start =
      take_turn(warp, details.signal == Signal::wait ? times_.wait_interval : times_.arrive_interval, now);
  agenda_.release(start + times_.wait_interval + times_.warp_interval + 1, warp, counters.read);
  if (details.signal == Signal::none) return agenda_.release(start + times_.latency, warp, counters.write);

  Mbarrier& mbarrier = at(warp, details.barrier);
  if (details.signal == Signal::wait) {
    if (details.count == mbarrier.parity) return mbarrier.sleepers.push_back({warp, counters.write});
    return agenda_.release(std::max(start, mbarrier.ended) + times_.latency, warp, counters.write);
  }
  agenda_.release(start + times_.latency, warp, counters.write);
  if (details.signal == Signal::init) {
    mbarrier = {details.barrier, details.count, details.count};
    return;
  }
  mbarrier.pending -= details.count;
  if (details.drops) mbarrier.arrivals -= details.count;
  mbarrier.bytes += details.signal == Signal::arrive ? details.bytes : -std::int64_t{details.bytes};
  mbarrier.due = std::max({mbarrier.due, not_before, start + times_.arrive_interval});
  if (mbarrier.bytes > 0 && std::exchange(mbarrier.fed_by_tensor_copy, false))
    load(warp, mbarrier, mbarrier.bytes, true, now);
  end_phase_if_complete(mbarrier);
}

void Mbarriers::defer(int warp, const Step::Details& details, Counters counters) {
  ++at(warp, details.barrier).pending;
  deferred_.push_back({warp, details, counters});
}

void Mbarriers::resume(int warp, Cycle landed, Cycle now) {
  const auto oldest = std::ranges::find(deferred_, warp, &Deferred::warp);
  --at(warp, oldest->details.barrier).pending;
  signal(warp, oldest->details, oldest->counters, landed, now);
  deferred_.erase(oldest);
}

void Mbarriers::load(int warp, Mbarrier& mbarrier, std::int64_t bytes, bool tensor, Cycle now) {
  const auto size = static_cast<std::uint32_t>(std::min(bytes, kMostExpectedBytes));
  mbarrier.bytes -= bytes;
  mbarrier.due =
      std::max(mbarrier.due, outer_.read_bulk(agenda_.warps[warp].job, size, tensor, now) + times_.bulk_load);
}

void Mbarriers::copy(int warp, const Step::Details& details, Counters counters, Cycle now) {
  agenda_.release(now + times_.bulk_issue, warp, counters.read);
  agenda_.release(now + times_.bulk_issue, warp, counters.write);
  if (details.signal == Signal::copy_out) {
    const Cycle gone = outer_.write_bulk(agenda_.warps[warp].job, details.bytes, now);
    stores_read_[warp] = std::max(stores_read_[warp], gone + times_.bulk_issue);
  }
  if (details.signal != Signal::copy_in) return;
  Mbarrier& mbarrier = at(warp, details.barrier);
  const std::int64_t bytes = details.bytes != 0 ? details.bytes : mbarrier.bytes;
  mbarrier.fed_by_tensor_copy = bytes <= 0;
  if (mbarrier.fed_by_tensor_copy) return;
  load(warp, mbarrier, bytes, details.bytes == 0, now);
  end_phase_if_complete(mbarrier);
}

void Mbarriers::commit(int warp, Counters counters, Cycle now) {
  const Cycle read = std::max(now, stores_read_[warp]) + times_.bulk_issue;
  agenda_.release(read, warp, counters.read);
  agenda_.release(read + round_trip_, warp, counters.write);
}

void Mbarriers::end_phase_if_complete(Mbarrier& mbarrier) {
  if (mbarrier.pending > 0 || mbarrier.bytes != 0) return;
  mbarrier.pending = mbarrier.arrivals;
  mbarrier.parity ^= 1;
  mbarrier.ended = mbarrier.due;
  Cycle woken = mbarrier.ended + times_.latency;
  for (const Sleeper& sleeper : mbarrier.sleepers) {
    agenda_.release(woken, sleeper.warp, sleeper.counter);
    woken += times_.wait_interval;
  }
  mbarrier.sleepers.clear();
}

void Mbarriers::describe(Description& state) const {
  state.time(unit_free_);
  for (const Cycle free : warp_free_) state.time(free);
  for (const Cycle read : stores_read_) state.time(read);
  state.value(std::ssize(deferred_));
  for (const auto& [warp, details, counters] : deferred_) {
    for (const int word : {warp, counters.read, counters.write}) state.value(word);
    state.details(details);
  }
  for (const std::vector<Mbarrier>& block : blocks_) {
    state.value(std::ssize(block));
    for (const auto& [address, arrivals, pending, bytes, parity, fed_by_tensor_copy, due, ended, sleepers] : block) {
      state.values(address, arrivals, pending, bytes, parity, fed_by_tensor_copy, sleepers.size());
      state.time(due);
      state.time(ended);
      for (const auto& [warp, counter] : sleepers) state.values(warp, counter);
    }
  }
}

}  // namespace smsp::memory
