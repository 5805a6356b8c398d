// The sequences of cuRAND's generators XORWOW and Philox, in their default order.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

namespace smsp::libraries {

enum class Generator : std::uint8_t { xorwow, philox };
/// The uniform ones lie in (0, 1], and the normal ones have a mean of 0 and a deviation of 1.
enum class Distribution : std::uint8_t { bits, uniform_float, normal_float, uniform_double, normal_double };

struct RandomNumbers {
  Generator generator = Generator::xorwow;
  Distribution distribution = Distribution::bits;
  std::uint64_t seed = 0;
  std::uint64_t offset = 0;  ///< in numbers of this distribution

  /// The 32-bit words that one number takes.
  [[nodiscard]] int words() const { return distribution >= Distribution::uniform_double ? 2 : 1; }

  void generate(std::uint64_t count, const std::function<void(std::uint64_t index, double number)>& take) const;
};

/// Philox 4x32 with ten rounds.
std::array<std::uint32_t, 4> philox(std::uint64_t key, std::uint64_t subsequence, std::uint64_t position);

}  // namespace smsp::libraries
