// Memory, all of which smsp holds. Only managed and pinned memory is mapped here too. Each function throws a Refusal as
// CUDA would.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "program/device/addresses.hpp"
#include "program/record/questions.hpp"
#include "stand_in/refusal.hpp"

namespace smsp::record {

using MemoryKind = ::smsp::device::MemoryKind;

inline std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }
inline char* pointer_to(std::uint64_t address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

constexpr std::uint64_t rounded_up(std::uint64_t bytes, std::uint64_t unit) { return (bytes + unit - 1) / unit * unit; }

/// Only counts. Each allocation from a pool is one of its own, so that a use after its free is found.
struct Pool {
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;

  std::uint64_t used = 0;
  std::uint64_t most_used = 0;
  std::uint64_t reserved = 0;
  std::uint64_t most_reserved = 0;
  std::uint64_t release_threshold = 0;
  std::map<int, int> reuse_policies;

  void take(std::uint64_t bytes);
  void trim_to(std::uint64_t bytes);
};

/// An allocation of a graph has one address for as long as any copy of its node exists.
struct GraphMemory {
  explicit GraphMemory(std::uint64_t bytes);
  ~GraphMemory();
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;

  std::uint64_t address;
  bool is_in_use = false;  ///< a launch has allocated it, and nothing has freed it since
};

struct Allocation {
  /// Which call frees it.
  enum class Owner : std::uint8_t { program, module, array, reservation, physical };

  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  MemoryKind kind = MemoryKind::device;
  Owner owner = Owner::program;
  unsigned flags = 0;
  std::uint64_t id = 0;
  std::shared_ptr<Pool> pool;
  std::weak_ptr<GraphMemory> graph;

  [[nodiscard]] bool is_on_host() const { return kind == MemoryKind::pinned || kind == MemoryKind::registered; }
};

/// Lets this process reach the managed and the pinned memory, whatever is allocated later.
void map_shared_memory();

/// Gives the address 0 for no bytes.
std::uint64_t allocate(Allocation wanted);
/// Takes in memory that has its address already.
void note_allocation(Allocation allocation);
/// Forgets the allocation that starts there, but leaves it to the caller when smsp frees it.
void note_freed(std::uint64_t address);
/// Waits for all operations first.
void release(std::uint64_t address);
void release_all();

/// Null for plain host memory.
Allocation* allocation_at(std::uint64_t address);
bool is_of_kind(std::uint64_t address, MemoryKind kind);
/// For a call that frees.
Allocation& allocation_starting_at(std::uint64_t address, cudaError_t otherwise = cudaErrorInvalidValue);
/// The bytes must lie in one allocation, or in plain host memory.
void require_reachable(std::uint64_t address, std::uint64_t bytes);

std::uint64_t used_device_bytes();

}  // namespace smsp::record
