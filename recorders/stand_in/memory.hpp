// Memory, all of which smsp holds. Only managed and pinned memory is mapped here too. Each function throws a Refusal as
// CUDA would.
#pragma once

#include <cstdint>
#include <optional>

#include "program/device/addresses.hpp"
#include "program/record/questions.hpp"

namespace smsp::record {

using MemoryKind = ::smsp::device::MemoryKind;

inline std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }
inline char* pointer_to(std::uint64_t address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Lets this process reach the managed and the pinned memory, whatever is allocated later.
void map_shared_memory();

char* allocate_memory(std::uint64_t bytes, MemoryKind kind);

/// Nothing for plain host memory.
std::optional<MemoryKind> kind_of(const void* pointer);

}  // namespace smsp::record
