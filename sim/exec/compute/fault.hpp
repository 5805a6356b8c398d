// The ways in which a kernel can fail while it is computed.
#pragma once

#include <cstdint>

#include "support/error.hpp"

namespace smsp::exec {

/// Each has the number of the cudaError_t that a GPU gives for it.
enum class Fault : std::uint16_t {
  illegal_address = 700,
  deadlock = 702,  ///< a GPU hangs, or gives cudaErrorLaunchTimeout if it has a watchdog
  failed_assertion = 710,
  stack_overflow = 714,
  illegal_instruction = 715,
  misaligned_address = 716,
  invalid_address_space = 717,
  invalid_pc = 718,
  trap = 719,
};

/// The message names the kernel, the thread, the instruction with its source line, and for an access the nearest
/// allocation.
class KernelFault : public InputError {
 public:
  KernelFault(Fault fault, const std::string& text) : InputError(text), fault_(fault) {}

  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

}  // namespace smsp::exec
