// The scheduling fields that the compiler puts in every instruction.
#pragma once

#include <cstdint>

namespace smsp {

inline constexpr int kScoreboardCounters = 6;

struct Control {
  static constexpr std::uint8_t kNoCounter = 7;

  std::uint8_t stall = 1;                   ///< least distance to the warp's next issue
  bool yield = false;                       ///< the warp sits out the next cycle
  bool dual = false;                        ///< may issue in one cycle with the next instruction
  std::uint8_t write_counter = kNoCounter;  ///< held until the result is written
  std::uint8_t read_counter = kNoCounter;   ///< held until the sources have been read
  std::uint8_t wait_mask = 0;               ///< counters that must be zero before this issues

  bool operator==(const Control&) const = default;
};

}  // namespace smsp
