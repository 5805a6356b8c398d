// Nsight Compute's warp states. Every warp-cycle belongs to exactly one.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "timing/sm/base/time.hpp"

namespace smsp {

enum class Stall : std::uint8_t {
  selected,
  not_selected,
  wait,
  math_pipe_throttle,
  dispatch_stall,
  short_scoreboard,
  long_scoreboard,
  mio_throttle,
  lg_throttle,
  tex_throttle,
  imc_miss,
  no_instruction,
  branch_resolving,
  barrier,
  membar,
  gmma,
  sleeping,
  drain,
  misc,
};

/// In the order of Stall.
inline constexpr auto kStallNames = std::to_array<std::string_view>({
    "selected",
    "not_selected",
    "wait",
    "math_pipe_throttle",
    "dispatch_stall",
    "short_scoreboard",
    "long_scoreboard",
    "mio_throttle",
    "lg_throttle",
    "tex_throttle",
    "imc_miss",
    "no_instruction",
    "branch_resolving",
    "barrier",
    "membar",
    "gmma",
    "sleeping",
    "drain",
    "misc",
});
/// What stands for each in a timeline.
inline constexpr std::string_view kStallLetters = "SNWTDMLQGXCIRBFAZE?";
static_assert(kStallNames.size() == static_cast<std::size_t>(Stall::misc) + 1 &&
              kStallLetters.size() == kStallNames.size());

/// Warp-cycles, indexed by Stall.
using StallCycles = std::array<std::uint64_t, kStallNames.size()>;

}  // namespace smsp
