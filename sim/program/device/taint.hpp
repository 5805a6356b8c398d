// What is followed of each value in a kernel, and how an instruction passes that on.
#pragma once

#include <optional>

#include "program/device/reach.hpp"

namespace smsp::device {

// NOLINTNEXTLINE(bugprone-exception-escape): moving Origins never allocates.
struct Taint {
  Origins pointers;     ///< that the value may be, or be computed from
  Origins data;         ///< the pointers to the loaded data that it depends on
  Origins counters;     ///< the pointers to loaded data that other threads change while the kernel runs
  bool varies = false;  ///< it does not follow from the launch's shape and parameters alone

  /// Returns whether anything was new.
  bool absorb(const Taint& other);
  [[nodiscard]] bool empty() const { return pointers.empty() && data.empty() && counters.empty() && !varies; }
};

bool absorb(Origins& into, const Origins& more);

/// False for arithmetic on floating-point numbers, and for comparisons.
bool passes_pointers(const Instruction& instruction);

/// Any loaded word may be half of a pointer, but one that is multiplied or shifted is an index.
bool passes_loaded_pointer(const Instruction& instruction, Register source);

/// An instruction's access to global memory, or to a generic address.
struct GlobalAccess {
  int operand = 0;  ///< the index of its address
  bool reads = false;
  bool writes = false;
  bool by_tensor_map = false;  ///< the address is that of the map
  bool to_shared = false;      ///< what it reads goes to shared memory
};

std::optional<GlobalAccess> global_access_of(const Instruction& instruction);

/// Whether it reads the time, or the number of its SM.
bool reads_clock_or_place(const Instruction& instruction);

/// Whether the instruction changes the memory at its address.
bool is_store(const Instruction& instruction);

}  // namespace smsp::device
