// A fragment is eight rows of 16 bytes, in one register of a warp: each row in four neighbouring lanes. Every operand
// of an MMA is made of fragments, whether it comes from registers or from shared memory.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <optional>
#include <string_view>

#include "exec/values/registers.hpp"

namespace smsp::exec::computing {

inline constexpr int kFragmentRows = 8;
inline constexpr int kRowLanes = 4;
inline constexpr int kRowBytes = 16;

using Fragment = LaneWords;
using LaneFloats = std::array<float, kWarpLanes>;

inline std::byte* row_of(Fragment& fragment, int row) {
  return reinterpret_cast<std::byte*>(&fragment[kRowLanes * row]);
}
inline const std::byte* row_of(const Fragment& fragment, int row) {
  return reinterpret_cast<const std::byte*>(&fragment[kRowLanes * row]);
}

/// As eight rows of eight 16-bit elements.
void transpose(Fragment& fragment);

/// The type of an MMA's factors.
struct Element {
  int bits = 0;
  /// Gives a plane of floats for each element of a word. Single bits have none, since they are only counted.
  void (*widen)(const Fragment& fragment, LaneFloats* planes) = nullptr;

  [[nodiscard]] int per_word() const { return 32 / bits; }
};

/// `name` is a modifier, such as BF16. With `is_packed` a type of four bits takes four, and otherwise a byte.
std::optional<Element> element_named(std::string_view name, bool is_packed = false);

}  // namespace smsp::exec::computing
