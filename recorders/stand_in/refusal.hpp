// How the stand-in turns down a call that a real GPU would turn down too.
#pragma once

#include <driver_types.h>

namespace smsp::record {

/// Becomes the error that the call returns.
struct Refusal {
  cudaError_t error;
};

inline void require(bool condition, cudaError_t error = cudaErrorInvalidValue) {
  if (!condition) throw Refusal{error};
}

/// Where a call puts its result.
template <class Value>
Value& result(Value* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

}  // namespace smsp::record
