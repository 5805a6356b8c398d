// What lies beyond L1, as one SM sees it: latencies, and its share of the rates of L2 and of device memory. Which lines
// L2 holds is worked out for the whole grid beforehand, and comes here as a rate for each instruction.
#pragma once

#include <optional>
#include <vector>

#include "arch/arch.hpp"
#include "timing/sm/base/job.hpp"
#include "timing/sm/mio/agenda.hpp"
#include "timing/sm/mio/memory/recent_share.hpp"

namespace smsp::mio {

inline constexpr int kSectorBytes = 32;
inline constexpr int kLineBytes = 128;

/// The instruction that an access comes from.
struct Requester {
  int job = 0;
  std::uint32_t instruction = 0;
};

/// The size of a bulk copy, whose addresses the model does not see.
struct BulkSize {
  std::uint32_t lines = 0;
  std::uint32_t sectors = 0;
};

using Ticks = PartsOfCycle<256>;

class Outer {
 public:
  Outer(const Arch& arch, std::span<const Job> jobs);

  /// From the job's n-th block on, it has that block's share of the chip's rates.
  void start_block(int job, std::uint64_t block);

  /// When the sectors reach the SM. Without a `level`, the instruction's miss rate decides where they come from.
  /// A read that `merges` shares one answer of L2 with the SMs that ask at the same time.
  Cycle read(Requester from, LineAccess line, std::optional<MemoryLevel> level, bool merges, Cycle now);
  /// When the sectors have been taken off the SM's hands.
  Cycle write(Requester from, LineAccess line, std::optional<MemoryLevel> level, Cycle now);
  /// The same for an atomic, a reduction or a store to parts of sectors, for all of which L2 has to read them too.
  Cycle update(Requester from, LineAccess line, std::optional<MemoryLevel> level, Cycle now);
  /// When the old values that an atomic returns reach the SM.
  Cycle read_atomic(Requester from, LineAccess line, std::optional<MemoryLevel> level, Cycle now) {
    return read(from, line, level, false, now) + system_.l2_atomic;
  }

  Cycle read_bulk(Requester from, BulkSize size, bool merges, Cycle now);
  Cycle write_bulk(Requester from, BulkSize size, bool reduces, Cycle now);
  /// When lines that another SM has asked for, and that are on their way from `now` on, have all come in.
  Cycle receive_multicast(int job, BulkSize size, Cycle now);
  /// L2 fetches the lines, and nothing comes back.
  void prefetch(Requester from, BulkSize size, Cycle now);

  void describe(Description& state) const;

 private:
  /// For how long each unit is busy with one request or sector of a job, given the job's share of it.
  struct Costs {
    Ticks request{};
    Ticks read_sector{};
    Ticks gpc_line{};
    Ticks write_sector{};
    Ticks update_sector{};
    Ticks channel_sector{};
    Ticks channel_write_sector{};
    Cycle device_latency = 0;
  };

  /// A line's way from L2 to the SM.
  struct Path {
    Ticks port_time{};
    Cycle latency = 0;
  };

  [[nodiscard]] Ticks ticks_for(double amount, double per_cycle) const;
  [[nodiscard]] Costs costs_of(const Surroundings& surroundings, double competitors) const;
  [[nodiscard]] L2Service service_for(Requester from) const;
  Cycle answer(Requester from, LineAccess line, std::optional<MemoryLevel> level, bool merges, Path path, Cycle now);
  Cycle fetch(Requester from, LineAccess line, std::optional<MemoryLevel> level, Ticks sent);
  Cycle send(Requester from, LineAccess line, std::optional<MemoryLevel> level, Ticks sector_cost, Cycle now);
  [[nodiscard]] Cycle beyond_mean_latency(int job, LineAccess line, Cycle now) const;
  [[nodiscard]] double longest_turnaround(Cycle now) const;
  void note_use(RecentShare& share, int job, int sectors, Cycle now);
  Ticks write_back(int job, int sectors, Ticks now);
  [[nodiscard]] Ticks bulk_port_time(int job, int sectors) const;
  template <typename Visit>
  Cycle for_each_line(Requester from, BulkSize size, Cycle now, Visit visit);

  OuterMemorySystem system_;
  std::span<const Job> jobs_;
  double gpcs_;
  Ticks port_line_;
  std::vector<Costs> costs_;  ///< by job
  // When each is next free.
  Ticks outward_{};
  Ticks port_{};
  Ticks share_{};
  std::vector<Ticks> channels_;
  int written_ = 0;  ///< lines, since the batches last started at the first channel
  std::uint64_t bulk_line_ = 0;
  // Of this SM's part of device memory's time.
  RecentShare writing_;
  RecentShare reading_;  ///< only from the first write on, so that it does not keep a steady state from recurring
};

}  // namespace smsp::mio
