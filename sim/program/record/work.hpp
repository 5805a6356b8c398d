// One distinct thing that a program makes the GPU do, however often it does so.
#pragma once

#include <string>
#include <variant>

#include "program/capture/entries.hpp"
#include "program/device/call.hpp"

namespace smsp::record {

struct KernelWork {
  std::string name;  ///< mangled
  const device::Kernel* kernel = nullptr;
  Launch launch;
};

using Work = std::variant<KernelWork, MemoryTransfer, LibraryCall>;

}  // namespace smsp::record
