// How a load's result reaches the registers: in parts, one a cycle, each of which writes some of the banks.
#pragma once

#include <bit>
#include <cstdint>

#include "arch/arch.hpp"

namespace smsp {

/// A mask of banks for each cycle, the first lowest. An empty mask is a pause between two parts.
struct ResultParts {
  static constexpr int kMost = 4;
  static constexpr int kLongest = 2 * kMost;  ///< cycles

  std::uint32_t masks = 0;

  void add(int cycle, int bank) { masks |= 1U << (cycle * kMostBanks + bank); }
  void pop() { masks >>= kMostBanks; }
  [[nodiscard]] unsigned front() const { return masks % (1U << kMostBanks); }
  [[nodiscard]] bool empty() const { return masks == 0; }
  [[nodiscard]] int cycles() const { return (static_cast<int>(std::bit_width(masks)) + kMostBanks - 1) / kMostBanks; }
};

}  // namespace smsp
