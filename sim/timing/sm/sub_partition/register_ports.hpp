// A sub-partition's register banks, the operand latches in front of them, and the path that results take back.
//
// The scheduler issues without a look at any of these. An instruction that cannot read its sources within its window,
// or whose result would meet another, is dispatched late. That delay reaches the scheduler a few cycles later, as a
// dispatch stall of the whole sub-partition. A Cycle here is the issue time plus all delays so far.
#pragma once

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "timing/sm/base/job.hpp"
#include "timing/sm/sub_partition/warp.hpp"

namespace smsp {

class RegisterPorts {
 public:
  struct Dispatch {
    int delay = 0;
    int reuse_hits = 0;
  };

  RegisterPorts(const Arch& arch, std::span<const Job> jobs);

  /// `alone` is false for the second instruction of a cycle, which has latches and a result path of its own.
  [[gnu::always_inline]] Dispatch dispatch(const RegisterTraffic& traffic, std::size_t warp, IssueTime issue_time,
                                           bool alone) {
    open_window(issue_time);
    const Cycle due = cycle_of(issue_time) + window_ - 1;
    Dispatch result;
    Cycle end = 0;
    if (traffic.unusual || !alone) [[unlikely]] {
      if (!alone || !latched_) hold_latches(traffic.reads(), -1);
      end = traffic.burst > 0        ? dispatch_burst(traffic, warp, due, result.reuse_hits)
            : traffic.dispatches > 1 ? dispatch_long(traffic, warp, due, result.reuse_hits)
                                     : dispatch_unusual(traffic, warp, due, alone, result.reuse_hits);
    } else {
      end = write(traffic, read(traffic.reads(), warp, due, result.reuse_hits));
      note_results(traffic, warp, end, end);
      if (end == due) [[likely]]
        return result;
      hold_latches(traffic.reads(), end);
    }
    result.delay = static_cast<int>(end - due);
    delays_ += result.delay;
    dispatch_stalls_[(issue_time + stall_delay_) % kRing] += result.delay;
    delayed_at_ = issue_time;
    return result;
  }

  /// Queued and memory instructions read when a port is free, and only get in the way of later ones.
  /// Returns the cycles that they had to wait.
  int read_later(const Op& op, IssueTime issue_time);
  /// A queued unit's result, which can be used in that many cycles, takes the path of math results.
  void write_later(IssueTime issue_time, Cycle cycles);
  /// The banks that math writes with the results that are on their path in this cycle, which is recent or to come.
  [[nodiscard]] unsigned banks_written(Cycle cycle) const {
    const Cycle write = writes_[cycle % kWrites];
    return write >> kMostBanks == cycle ? write & ((1 << kMostBanks) - 1) : 0;
  }
  /// Loads take the result path.
  void keep_results_off(Cycle from, int cycles);
  /// The tensor core takes half of all reads and writes for a wgmma's accumulators.
  void lend(Cycle until);

  /// The cycles for which the sub-partition stands still before its issue time reaches this.
  [[nodiscard]] int dispatch_stall_before(IssueTime issue_time) const { return dispatch_stalls_[issue_time % kRing]; }
  /// The cycles of dispatch stall that are known so far, between `issue_time` and that many cycles on.
  [[nodiscard]] int dispatch_stalls_within(IssueTime issue_time, int cycles) const {
    int sum = 0;
    for (int ahead = 1; ahead <= std::min(cycles, stall_delay_); ++ahead)
      sum += dispatch_stall_before(issue_time + ahead);
    return sum;
  }
  int take_dispatch_stall(IssueTime issue_time) { return std::exchange(dispatch_stalls_[issue_time % kRing], 0); }
  [[nodiscard]] int stall_delay() const { return stall_delay_; }

  void describe(Description& in_real_time, IssueTime issue_time) const;

 private:
  static constexpr std::uint64_t kRing = 32;
  static constexpr std::uint64_t kWrites = 64;
  static constexpr std::size_t kEmpty = SIZE_MAX;
  static constexpr int kHorizon = 63;
  static constexpr int kWholeCycle = 100;

  /// Each holds an operand from its read until its instruction is dispatched, and beyond that under a reuse flag.
  struct Latches {
    std::array<Cycle, kLatches> free{};
    std::array<std::size_t, kLatches> kept{};  ///< an index into `written_`, or kEmpty
  };

  [[nodiscard]] Cycle cycle_of(IssueTime issue_time) const { return issue_time - IssueTime{} + delays_; }

  /// An instruction may read while the ones just before it are still held up.
  [[gnu::always_inline]] [[nodiscard]] Cycle window_start(IssueTime issue_time) const {
    Cycle start = cycle_of(issue_time);
    for (IssueTime issued = issue_time + (1 - window_); issued <= delayed_at_; issued += 1)
      start -= dispatch_stall_before(issued + stall_delay_);
    return start;
  }

  [[gnu::always_inline]] void open_window(IssueTime issue_time) {
    const Cycle start = window_start(issue_time);
    const Cycle passed = std::min<Cycle>(start - std::exchange(start_, start), kHorizon);
    const auto ports = static_cast<std::uint64_t>(std::min<Cycle>(passed * ports_, kHorizon));
    for (std::uint64_t& bank : reads_) bank >>= ports;
    results_ >>= passed;
    if (start < lent_until_) [[unlikely]]
      mark_lent();
  }

  /// The bit of the first port that many cycles into the window.
  [[nodiscard]] std::uint64_t port_after(Cycle cycles) const {
    if (cycles > kHorizon) [[unlikely]]
      return first_ports_.back();
    return first_ports_[cycles];
  }

  /// Takes the bank's first free port from there on, and returns its bit. Adding one at the wanted bit carries through
  /// all ports that are taken, and stops at the first free one.
  std::uint64_t take_port_after(int bank, Cycle cycles) {
    const std::uint64_t taken = reads_[bank];
    reads_[bank] = taken | (taken + port_after(cycles));
    return reads_[bank] ^ taken;
  }

  std::uint64_t take_port(int bank, Cycle from) { return take_port_after(bank, std::max<Cycle>(from - start_, 0)); }

  [[nodiscard]] Cycle cycle_of_last(std::uint64_t ports) const {
    const int last = static_cast<int>(std::bit_width(ports | 1)) - 1;
    return start_ + (ports_ == 1 ? last : last / ports_);
  }

  /// Looks the source up in its latch, and leaves it there or not.
  bool reuse(const SourceRead& source, std::size_t warp) {
    const std::size_t own = source.row + warp;
    return std::exchange(latches_.kept[source.latch], own | static_cast<std::size_t>(source.forgets)) == own;
  }

  /// Returns when the instruction can be dispatched, and holds its latches until `due`.
  [[gnu::always_inline]] Cycle read(std::span<const SourceRead> sources, std::size_t warp, Cycle due, int& reuse_hits) {
    return read_banks(sources, warp, due, [&](const SourceRead& source, Cycle& from) {
      const Cycle free = std::exchange(latches_.free[source.latch], due + 1);
      if (reuse(source, warp)) [[unlikely]] {
        ++reuse_hits;
        return false;
      }
      from = std::max(from, free);
      return true;
    });
  }

  /// Each bank can take one result that it does not hold yet from the bypass, the youngest, in the window's last cycle.
  /// Any other waits for its write. `lacks` says whether a source needs a read, and puts that off until its latch is
  /// free.
  template <typename Lacks>
  [[gnu::always_inline]] Cycle read_banks(std::span<const SourceRead> sources, std::size_t warp, Cycle due,
                                          Lacks lacks) {
    std::array<Cycle, kMostBanks> youngest{};
    const Cycle start = start_;
    std::uint64_t ports = 0;
    for (auto next = sources.begin(); next != sources.end(); ++next) {
      Cycle latches_free = start;
      bool needed = lacks(*next, latches_free);
      while (next->repeated) [[unlikely]] {
          needed |= lacks(*++next, latches_free);  // one read fills them all
        }
      if (!needed) continue;
      const SourceRead& source = *next;
      Cycle from = written_[source.row + warp];
      if (from >= due) [[unlikely]] {
        Cycle& rival = youngest[source.bank];
        if (!source.bypassed) {
          from += from <= rival ? 2 : 1;
        } else if (rival == 0) {
          rival = std::exchange(from, due);
        } else {
          std::tie(from, rival) = std::pair(std::min(from, rival) + 2, std::max(from, rival));
        }
      }
      ports |= take_port_after(source.bank, std::max(from, latches_free) - start);
    }
    return ports < port_after(due + 1 - start) ? due : std::max(due, cycle_of_last(ports));
  }

  /// Returns the first dispatch from `end` on whose results find their path free.
  [[gnu::always_inline]] Cycle write(const RegisterTraffic& traffic, Cycle end) {
    std::uint64_t wanted = std::uint64_t{traffic.results} << std::min<Cycle>(end - start_, kHorizon);
    for (; (wanted & results_) != 0; wanted <<= 1) [[unlikely]] {
        ++end;
      }
    results_ |= wanted;
    for_each_bit(traffic.results, [&](int later) {
      writes_[(end + later) % kWrites] = (end + later) << kMostBanks | traffic.result_banks;
    });
    return end;
  }

  void hold_latches(std::span<const SourceRead> sources, Cycle end) {
    for (const SourceRead& source : sources) latches_.free[source.latch] = end + 1;
  }

  void note_results(const RegisterTraffic& traffic, std::size_t warp, Cycle first_end, Cycle end) {
    written_[traffic.first_result + warp] = first_end + traffic.written_after;
    written_[traffic.last_result + warp] = end + traffic.written_after;
  }

  Cycle dispatch_unusual(const RegisterTraffic& traffic, std::size_t warp, Cycle due, bool alone, int& reuse_hits);
  Cycle dispatch_long(const RegisterTraffic& traffic, std::size_t warp, Cycle due, int& reuse_hits);
  Cycle dispatch_burst(const RegisterTraffic& traffic, std::size_t warp, Cycle due, int& reuse_hits);
  [[nodiscard]] unsigned full_cycles(int bank, Cycle from) const;
  [[nodiscard]] int blocked_run(const std::array<unsigned, kMostBanks>& plan, Cycle start) const;
  void mark_lent();

  std::size_t warps_;
  int ports_;
  int window_;
  int stall_delay_;
  int write_after_;
  int dispatch_gap_;
  int queued_read_cycles_;
  int long_hold_tenths_;
  int lent_period_;
  bool latched_;
  int owed_hundredths_ = 0;    ///< for conflicts that have not yet added up to a cycle
  int queue_held_tenths_ = 0;  ///< by long instructions, since the last access
  Cycle delays_ = 0;
  IssueTime delayed_at_{-kHorizon};  ///< the time of the last issue that added to them
  Cycle start_ = 0;                  ///< of the last instruction's window, and the time of bit 0 below
  Cycle burst_end_ = 0;
  Cycle lent_until_ = 0;
  Cycle queue_reads_from_ = 0;                     ///< the load/store queue has read all its registers
  std::array<std::uint64_t, kMostBanks> reads_{};  ///< a bit for each port in each cycle
  std::uint64_t results_ = 0;
  std::array<std::uint64_t, kHorizon + 1> first_ports_{};
  Latches latches_;
  std::array<int, kRing> dispatch_stalls_{};
  std::array<Cycle, kWrites> writes_{};  ///< the cycle of each recent result, and below that its banks
  std::vector<Cycle> written_;           ///< when each register of each warp can be read from its bank
};

}  // namespace smsp
