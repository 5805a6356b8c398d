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

/// For a result that the caller may do without.
template <class Value, class Given>
void give(Value* pointer, const Given& value) {
  if (pointer != nullptr) *pointer = value;
}

}  // namespace smsp::record
