// cuBLAS's handle, and the frame of its calls.
#pragma once

#include <functional>

#include "libraries/blas/algebra.hpp"

namespace smsp::libraries {

struct Blas {
  static constexpr int kBadHandle = CUBLAS_STATUS_NOT_INITIALIZED;

  [[nodiscard]] Scalar scalar(const void* pointer, NumberType type) const {
    return {pointer, type, pointer_mode == CUBLAS_POINTER_MODE_DEVICE};
  }
  /// `function` is the name of the call's symbol, which may end in _v2 and _64.
  void queue(const Algebra& algebra, const char* function, const estimates::Shape& shape) const;

  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
  int sm_count_target = 0;
  void* result = nullptr;  ///< on the device, for a number that is on its way to the host
};

cublasStatus_t blas_api(const std::function<void()>& body);
cublasStatus_t blas_api(cublasHandle_t handle, const std::function<void(Blas&)>& body);

/// Defines a routine for each of BLAS's four types, with sizes of 32 bits and of 64.
#define SMSP_BOTH_WIDTHS(define, ...) define(, int, __VA_ARGS__) define(_64, int64_t, __VA_ARGS__)
#define SMSP_EACH_TYPE(define)                       \
  SMSP_BOTH_WIDTHS(define, S, float, CUDA_R_32F)     \
  SMSP_BOTH_WIDTHS(define, D, double, CUDA_R_64F)    \
  SMSP_BOTH_WIDTHS(define, C, cuComplex, CUDA_C_32F) \
  SMSP_BOTH_WIDTHS(define, Z, cuDoubleComplex, CUDA_C_64F)

}  // namespace smsp::libraries
