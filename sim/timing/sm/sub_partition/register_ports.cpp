#include "timing/sm/sub_partition/register_ports.hpp"

#include <limits>

namespace smsp {
namespace {

constexpr int kLongestBurst = std::numeric_limits<decltype(SourceRead::burst_cycles)>::digits;

std::size_t last_row(std::span<const Job> jobs) {
  RegisterRow last = kNoRegister;
  for (const Job& job : jobs) {
    for (const Op& op : job.ops) {
      last = std::max({last, op.registers.first_result, op.registers.last_result});
      for (const SourceRead& source : op.registers.reads()) last = std::max(last, source.row);
    }
  }
  return last;
}

}  // namespace

RegisterPorts::RegisterPorts(const Arch& arch, std::span<const Job> jobs)
    : warps_(arch.capacity.warps / arch.sub_partitions),
      ports_(arch.registers.read_ports),
      window_(arch.registers.read_window),
      stall_delay_(arch.registers.freeze_after),
      write_after_(arch.registers.write_after),
      dispatch_gap_(arch.registers.dispatch_gap),
      queued_read_cycles_(arch.memory.load_store.register_cycles),
      long_hold_tenths_(arch.memory.load_store.wide_hold_tenths),
      lent_period_(arch.registers.wgmma_period),
      latched_(arch.registers.latches),
      written_(last_row(jobs) + warps_) {
  latches_.kept.fill(kEmpty);
  for (int cycle = 0; cycle <= kHorizon; ++cycle)
    first_ports_[cycle] = std::uint64_t{1} << std::min(cycle * ports_, kHorizon);
}

Cycle RegisterPorts::dispatch_unusual(const RegisterTraffic& traffic, std::size_t warp, Cycle due, bool alone,
                                      int& reuse_hits) {
  Cycle end = read(traffic.reads(), warp, due, reuse_hits);
  if (alone) end = write(traffic, end);
  hold_latches(traffic.reads(), end);
  note_results(traffic, warp, end, end);
  owed_hundredths_ += traffic.conflict_hundredths;
  return end + std::exchange(owed_hundredths_, owed_hundredths_ % kWholeCycle) / kWholeCycle;
}

/// Every pass reads the factors anew. The addend is read once, low half first, and keeps its latches to the end.
Cycle RegisterPorts::dispatch_long(const RegisterTraffic& traffic, std::size_t warp, Cycle due, int& reuse_hits) {
  const std::span<const SourceRead> all = traffic.reads();
  const auto addend = all.first(traffic.addend);
  const auto factors = all.subspan(addend.size());
  if (addend.size() > 1) {
    Cycle& high_free = latches_.free[addend[1].latch];
    high_free = std::max(high_free, latches_.free[addend[0].latch]);
  }

  // Two results, two cycles apart, never both fit between those of a wgmma.
  const Cycle first_end = write(traffic, read(all, warp, std::max({due, burst_end_, lent_until_}), reuse_hits));
  Cycle end = first_end;
  for (int pass = 1; pass < traffic.dispatches; ++pass) {
    end = write(traffic, read_banks(factors, warp, end + dispatch_gap_, [end](const SourceRead&, Cycle& from) {
                  from = end + 1;
                  return true;
                }));
  }
  hold_latches(all, end);
  note_results(traffic, warp, first_end, end);
  if (queue_reads_from_ > due - window_) queue_held_tenths_ += long_hold_tenths_;
  return end;
}

/// A bit for each cycle, from that one on, in which the bank has no port left.
unsigned RegisterPorts::full_cycles(int bank, Cycle from) const {
  const Cycle skipped = (from - start_) * ports_;
  const std::uint64_t ports = skipped > kHorizon ? 0 : reads_[bank] >> skipped;
  if (ports_ == 1) return ports;
  unsigned cycles = 0;
  for (int cycle = 0; cycle < kLongestBurst; ++cycle) cycles |= (ports >> ((cycle + 1) * ports_ - 1) & 1) << cycle;
  return cycles;
}

/// How long the first unbroken run of planned reads is that meets a busy port, or 0 if none does.
int RegisterPorts::blocked_run(const std::array<unsigned, kMostBanks>& plan, Cycle start) const {
  int longest = 0;
  for (int bank = 0; bank < kMostBanks; ++bank) {
    if (plan[bank] == 0 || (plan[bank] & full_cycles(bank, start)) == 0) continue;
    longest = std::max(longest, std::countr_one(plan[bank] >> std::countr_zero(plan[bank])));
  }
  return longest;
}

/// A matrix instruction reads in fixed cycles, most of them after its dispatch. If one is taken, it misses a whole run.
Cycle RegisterPorts::dispatch_burst(const RegisterTraffic& traffic, std::size_t warp, Cycle due, int& reuse_hits) {
  std::array<unsigned, kMostBanks> plan{};
  for (const SourceRead& source : traffic.reads()) {
    if (reuse(source, warp)) {
      ++reuse_hits;
    } else {
      plan[source.bank] |= source.burst_cycles;
    }
  }
  Cycle start = due - window_ + 1;
  if (const int run = blocked_run(plan, start); run > 0) {
    for (start += run; blocked_run(plan, start) > 0;) ++start;
  }
  const Cycle end = write(traffic, start + window_ - 1);
  start = end - window_ + 1;
  for (int bank = 0; bank < kMostBanks; ++bank) {
    for_each_bit(plan[bank], [&](int cycle) { take_port(bank, start + cycle); });
  }
  burst_end_ = start + traffic.burst;
  return end;
}

void RegisterPorts::lend(Cycle until) {
  if (lent_period_ > 0) lent_until_ = std::max(lent_until_, until);
}

void RegisterPorts::mark_lent() {
  const Cycle cycles = std::min<Cycle>(lent_until_ - start_, kHorizon / 2 / ports_);
  for (int cycle = 0; cycle < cycles; ++cycle) {
    if ((lent_until_ - start_ - cycle) % lent_period_ >= lent_period_ / 2) continue;
    for (std::uint64_t& bank : reads_) bank |= ((std::uint64_t{1} << ports_) - 1) << cycle * ports_;
    results_ |= std::uint64_t{1} << cycle;
  }
}

void RegisterPorts::describe(Description& in_real_time, IssueTime issue_time) const {
  // Those before `owed` never change, nor does `first_ports`. `delayed_at` only saves a look at the dispatch stalls.
  const auto& [warps, ports, window, stall_delay, write_after, dispatch_gap, queued_read_cycles, long_hold, lent_period,
               latched, owed, queue_held, delays, delayed_at, start, burst_end, lent_until, queue_reads_from, reads,
               results, first_ports, latches, dispatch_stalls, writes, written] = *this;
  Description state{in_real_time.words, window_start(issue_time)};
  // The bits count from the last window, however long ago that was. Far enough back, it is as good as never.
  state.values(std::min<Cycle>(state.now - start, Cycle{2} * kHorizon), cycle_of(issue_time) - in_real_time.now);
  for (const std::uint64_t bank : reads) state.values(bank);
  state.values(results, owed, queue_held);
  for (const Cycle time : {burst_end, lent_until, queue_reads_from}) state.time(time);
  for (const Cycle free : latches.free) state.time(free);
  for (const std::size_t kept : latches.kept) state.values(kept);
  for (std::size_t reg = warps; reg < written.size(); ++reg) {
    if (written[reg] >= state.now) state.values(reg, written[reg] - state.now);
  }
  state.value(-1);
  const Cycle oldest = in_real_time.now - write_after - ResultParts::kLongest;
  for (std::uint64_t i = 0; i < kWrites; ++i) {
    const Cycle write = writes[(oldest + i) % kWrites];
    if (write >> kMostBanks >= oldest && write != 0) state.value(write - oldest * (1 << kMostBanks));
  }
  state.value(-1);
  for (int ahead = 0; ahead <= stall_delay; ++ahead) state.value(dispatch_stalls[(issue_time + ahead) % kRing]);
}

}  // namespace smsp
