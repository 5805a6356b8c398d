// The shape of a block, a cluster or a grid.
#pragma once

#include <cstdint>

namespace smsp {

struct Dim3 {
  std::uint32_t x = 1, y = 1, z = 1;

  [[nodiscard]] std::uint64_t size() const { return std::uint64_t{x} * y * z; }
  /// The coordinates of the n-th element, with x changing fastest.
  [[nodiscard]] Dim3 point(std::uint64_t n) const {
    return {static_cast<std::uint32_t>(n % x), static_cast<std::uint32_t>(n / x % y),
            static_cast<std::uint32_t>(n / x / y)};
  }
  [[nodiscard]] std::uint64_t index_of(const Dim3& at) const { return at.x + x * (at.y + std::uint64_t{y} * at.z); }

  bool operator==(const Dim3&) const = default;
};

}  // namespace smsp
