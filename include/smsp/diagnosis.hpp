// How near its peaks a launch runs, and what wastes the rest. Figures are for the whole GPU; docs/reports.md says how
// each is found.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace smsp {

struct Throughput {
  std::string resource;  ///< issue, pipe.NAME, shared_memory, l1, l2, device_memory, atomics or a link
  double share = 0;      ///< of its peak, over all SMs and the whole duration
};

/// A multiply-add counts as two operations.
struct Arithmetic {
  std::string kind;  ///< tensor, fp16, fp32 or fp64
  double operations = 0;
  double teraflops = 0;
  double peak_teraflops = 0;  ///< for the instructions that it uses, at the launch's clock
};

struct MemoryTraffic {
  std::string level;  ///< shared_memory, l1, l2 or device_memory
  double bytes = 0;   ///< read and written
  double gigabytes_per_second = 0;
  std::optional<double> hit_rate;  ///< of a cache's reads
};

/// One instruction that reads or writes global or local memory.
struct GlobalAccess {
  std::uint64_t address = 0;
  std::string text;
  std::string source;
  double bytes = 0;          ///< in the sectors that it asks for
  double sectors = 0;        ///< for each request
  double ideal_sectors = 0;  ///< for each request, if its lanes' data lay side by side
  std::optional<double> l1_hit_rate;
  std::optional<double> l2_hit_rate;
};

/// What warps wait for. Unlike a stall reason, it tells memory, an mbarrier and a wgmma apart.
struct WaitShare {
  std::string_view cause;  ///< valid for as long as the program runs
  double share = 0;
};

struct Finding {
  std::string kind;
  std::vector<std::uint64_t> addresses;  ///< of the instructions that it is about, the worst first
  std::string instruction;               ///< the text of the worst instruction
  std::string source;                    ///< its file:line, where the input says
  std::string text;
  std::string cure;
  double speedup = 1;  ///< predicted, if all of it were fixed
  /// Of waste that the other findings hide: its speed-up once they are fixed.
  std::optional<double> speedup_after_others;
};

/// Blocks that follow each other in one slot of an SM. Times are shares of the launch's duration, and rough.
struct BlockRun {
  int sm = 0;
  int slot = 0;
  std::uint64_t first_block = 0;
  std::uint64_t blocks = 1;
  double begin = 0;
  double end = 0;
};

/// One row of an overview: for each stretch of cycles, the share of it that goes to each state.
struct OverviewTrack {
  struct State {
    std::string_view name;  ///< a cause of waits, or "busy"
    std::vector<float> shares;
  };

  std::string name;
  std::vector<State> states;
};

/// The run of the SM that ends last, coarsely, and where all blocks run.
struct Overview {
  std::int64_t cycles = 0;  ///< that the tracks cover, from the start
  std::int64_t cycles_per_stretch = 1;
  std::vector<OverviewTrack> tracks;
  int sms = 0;
  std::vector<BlockRun> blocks;
};

}  // namespace smsp
