// The model's stand-in for the hardware's address hashes, which are not known.
#pragma once

#include <cstdint>

namespace smsp {

/// Spreads numbers evenly over 32 bits.
constexpr std::uint32_t scatter(std::uint64_t number) {
  number = (number ^ number >> 31) * 0x9e3779b97f4a7c15;
  return (number ^ number >> 29) * 0xbf58476d1ce4e5b9 >> 32;
}

}  // namespace smsp
