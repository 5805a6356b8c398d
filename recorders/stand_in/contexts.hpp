// A process has one device, which all its contexts share. They differ only as handles.
#pragma once

#include <cuda.h>

#include <functional>

#include "stand_in/gpu.hpp"

namespace smsp::record {

/// Runs the body of a call that names a device.
inline CUresult on_device(CUdevice ordinal, const std::function<void()>& body) {
  return ordinal == 0 ? driver_api(body) : CUDA_ERROR_INVALID_DEVICE;
}

/// Null if this thread has none.
CUcontext current_context();

/// Makes it current if no other is, as each of the runtime's calls does. It needs no lock.
void use_primary_context();

}  // namespace smsp::record
