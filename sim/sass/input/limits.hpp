// The most that the readers accept. docs/input-forms.md states these.
#pragma once

#include <cstddef>
#include <cstdint>

namespace smsp::limits {

inline constexpr std::uint64_t kFileBytes = std::uint64_t{2} << 30;
inline constexpr std::size_t kLineBytes = std::size_t{1} << 16;
inline constexpr std::size_t kFunctionBytes = std::size_t{64} << 20;
inline constexpr std::size_t kFunctionLines = 1'000'000;
inline constexpr std::size_t kFunctions = 200'000;
inline constexpr std::size_t kInstructions = 200'000;
inline constexpr std::size_t kOperands = 12;
inline constexpr std::size_t kModifiers = 16;
/// Of an Accel-Sim trace: the instructions after which no further block is read, and the sectors that are remembered.
inline constexpr std::uint64_t kAccelSimSteps = 2'000'000;
inline constexpr std::size_t kAccelSimSectors = 4'000'000;
inline constexpr std::size_t kTraceKernels = 32;
inline constexpr std::size_t kRepeatDepth = 16;
inline constexpr std::uint64_t kTraceWarps = 64;
/// The most instructions that one warp of a trace may run, so that a whole SM's cycles and stalls still fit 64 bits.
inline constexpr std::uint64_t kTraceSteps = 10'000'000'000'000;

}  // namespace smsp::limits
