// What tells a warp where in its grid it is.
#pragma once

#include "exec/values/constant_bank.hpp"

namespace smsp::exec {

struct WarpInGrid {
  std::uint64_t block = 0;  ///< counts through the grid, x first
  int warp = 0;             ///< within its block
  int rank = 0;             ///< of the block in its cluster
  Word resident = 0;        ///< numbers the warps that an SM holds at once

  bool operator==(const WarpInGrid&) const = default;
};

LaneMask lanes_of_warp(const Dim3& block, int warp);

/// Those that are the same in every block.
void set_thread_registers(const LaunchShape& shape, int warp, Registers& registers);

/// Calls `set` with each of the others, and a function that gives its value. `block` has the coordinates of
/// `where.block`.
template <typename Set>
void for_each_block_register(const LaunchShape& shape, const WarpInGrid& where, const Dim3& block, Set set) {
  constexpr int kWarpIdShift = 8;
  set(kBlockX, [&] { return block.x; });
  set(kBlockY, [&] { return block.y; });
  set(kBlockZ, [&] { return block.z; });
  set(kRank, [&] { return static_cast<Word>(where.rank); });
  set(kSm, [&] { return static_cast<Word>(where.block % shape.sms); });
  set(kVirtualId, [&] { return where.resident << kWarpIdShift; });
}

/// Sets kThreadInGrid, which no GPU has. It seeds the stand-ins for unknown data.
void number_threads_in_grid(const LaunchShape& shape, const WarpInGrid& where, Registers& registers);

}  // namespace smsp::exec
