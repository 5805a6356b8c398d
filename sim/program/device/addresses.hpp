// Where allocations lie, and how a call is turned down. The stand-in includes this too.
#pragma once

#include <cstdint>

namespace smsp::device {

/// Linux puts nothing of a process's own between these addresses, so they are the same on every run.
inline constexpr std::uint64_t kFirstDeviceAddress = 0x2000'0000'0000;
inline constexpr std::uint64_t kFirstSharedAddress = 0x4000'0000'0000;
/// Managed and pinned memory is one file, which the program maps at kFirstSharedAddress.
inline constexpr std::uint64_t kSharedBytes = std::uint64_t{1} << 40;

enum class MemoryKind : std::uint8_t { device, managed, pinned, registered };

constexpr bool is_shared_address(std::uint64_t address) { return address - kFirstSharedAddress < kSharedBytes; }

/// Whether only an allocation can make the address valid.
constexpr bool is_assigned_address(std::uint64_t address) {
  return address >= kFirstDeviceAddress && address < kFirstSharedAddress + kSharedBytes;
}

/// Thrown for a call that a GPU would turn down too.
struct Refused {
  static constexpr int kInvalidValue = 1;
  static constexpr int kOutOfMemory = 2;
  static constexpr int kAlreadyRegistered = 712;

  int error = kInvalidValue;  ///< a cudaError_t
};

}  // namespace smsp::device
