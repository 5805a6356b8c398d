// The one bus on which the results of loads reach all sub-partitions, a part in each cycle.
#pragma once

#include <array>

#include "timing/sm/sub_partition/warp.hpp"

namespace smsp {

/// It knows the cycles near the present only.
class ResultBus {
 public:
  [[nodiscard]] bool taken(Cycle cycle) const { return cycles_[cycle & (kCycles - 1)] == cycle; }
  void take(Cycle cycle) { cycles_[cycle & (kCycles - 1)] = cycle; }

  void describe(Description& state) const {
    std::uint64_t bits = 0;
    for (int i = 0; i < kCycles; ++i) bits = bits << 1 | std::uint64_t{taken(state.now - ResultParts::kLongest + i)};
    state.value(static_cast<std::int64_t>(bits));
  }

 private:
  static constexpr int kCycles = 64;

  std::array<Cycle, kCycles> cycles_{};
};

}  // namespace smsp
