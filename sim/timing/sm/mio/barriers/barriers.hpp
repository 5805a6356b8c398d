// Block barriers. One unit counts the arrivals of all blocks, one warp at a time.
#pragma once

#include <array>
#include <vector>

#include "arch/arch.hpp"
#include "exec/path.hpp"
#include "timing/sm/mio/agenda.hpp"

namespace smsp::mio {

class Barriers {
 public:
  Barriers(const Arch& arch, Agenda& agenda);

  void start_block(int block, int warps) { blocks_[block] = {warps}; }
  /// Barriers for the whole block no longer wait for this warp.
  void end_warp(int warp, Cycle now);
  /// A warp that `waits` gets Event::Kind::unheld at the release.
  void arrive(int warp, const Step::Details& details, bool waits, Cycle now);

  void describe(Description& state) const;

 private:
  static constexpr int kNamedBarriers = 16;
  static constexpr int kNowhere = -1;

  struct Barrier {
    int arrived = 0;
    int needed = 0;  ///< warps; 0: all that still run
  };

  struct Block {
    int running = 0;
    std::array<Barrier, kNamedBarriers> barriers{};
    std::vector<int> waiting;
  };

  void release_if_complete(Block& block, int number, Cycle now);

  const BarrierTimes& times_;
  Agenda& agenda_;
  std::vector<Block> blocks_;
  std::vector<int> waits_at_;  ///< by warp
  Cycle unit_free_ = 0;
};

}  // namespace smsp::mio
