// How instructions lie in memory.
#pragma once

#include <cstdint>

namespace smsp {

inline constexpr std::uint64_t kInstructionBytes = 16;

// Kepler puts one control word before every seven instructions.
inline constexpr std::uint64_t kKeplerInstructionBytes = 8;
inline constexpr int kKeplerGroup = 7;
inline constexpr std::uint64_t kKeplerGroupBytes = 64;

constexpr bool ends_kepler_group(std::uint64_t address) {
  return (address + kKeplerInstructionBytes) % kKeplerGroupBytes == 0;
}

constexpr std::uint64_t next_kepler_address(std::uint64_t address) {
  return address + kKeplerInstructionBytes * (ends_kepler_group(address) ? 2 : 1);
}

}  // namespace smsp
