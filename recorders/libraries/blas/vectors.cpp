// cuBLAS's routines on vectors.
#include <cuda_runtime_api.h>

#include <cstring>
#include <limits>
#include <string_view>

#include "libraries/blas/handle.hpp"

namespace smsp::libraries {
namespace {

/// With no x it scales y, and with no alpha it copies x or swaps the two.
cublasStatus_t update(const char* name, std::string_view routine, cublasHandle_t handle, std::int64_t n,
                      const void* alpha, NumberType alpha_type, const Operand& of_x, const Operand& of_y) {
  return blas_api(handle, [&](Blas& blas) {
    if (n <= 0 || (routine == "scal" && of_x.leading <= 0)) return;
    const Matrix x = Matrix::column(of_x, n);
    const Matrix y = Matrix::column(of_y, n);
    Algebra let(of_y.type.needs_fp64());
    const Numbers first = let.read(x);
    if (routine == "axpy") {
      const auto given = [&] { return first; };
      let.write(let.sum(blas.scalar(alpha, alpha_type), given, Scalar::one(), [&] { return let.read(y); }), y);
    } else if (routine == "scal") {
      let.write(let.times(Op::multiply, let.read(blas.scalar(alpha, alpha_type)), first), y);
    } else {
      if (routine == "swap") let.write(let.read(y), x);
      let.write(first, y);
    }
    blas.queue(let, name, estimates::Sweep{std::string(routine), n, of_y.type.bytes()});
  });
}

/// Writes zero if there is no `algebra`. A number for the host goes through the device's memory, and is waited for.
void deliver(Blas& blas, void* result, int bytes, const std::function<void(void* on_device)>& algebra) {
  expect(result != nullptr, CUBLAS_STATUS_INVALID_VALUE);
  if (blas.pointer_mode == CUBLAS_POINTER_MODE_DEVICE)
    return algebra ? algebra(result) : checked(cudaMemsetAsync(result, 0, bytes, blas.stream));
  std::memset(result, 0, bytes);
  if (!algebra) return;
  if (blas.result == nullptr) checked(cudaMalloc(&blas.result, sizeof(cuDoubleComplex)));
  algebra(blas.result);
  checked(cudaMemcpyAsync(result, blas.result, bytes, cudaMemcpyDeviceToHost, blas.stream));
  checked(cudaStreamSynchronize(blas.stream));
}

cublasStatus_t dot(const char* name, cublasHandle_t handle, std::int64_t n, const Operand& x, const Operand& y,
                   void* result, NumberType type, bool conjugates) {
  return blas_api(handle, [&](Blas& blas) {
    if (n <= 0) return deliver(blas, result, type.bytes(), nullptr);
    deliver(blas, result, type.bytes(), [&](void* on_device) {
      Algebra let(type.needs_fp64());
      Matrix left = Matrix::column(x, n);
      left.is_conjugated = conjugates;
      const Numbers first = let.read(left);
      const Numbers terms = let.times(Op::multiply, first, let.read(Matrix::column(y, n)));
      Numbers total{let(Op::sum, {terms.real}, {1, 1})};
      if (terms.imaginary) total.imaginary = let(Op::sum, {*terms.imaginary}, {1, 1});
      let.write(total, Matrix::column({on_device, type}, 1));
      blas.queue(let, name, estimates::Sweep{"dot", n, x.type.bytes()});
    });
  });
}

/// `routine` is nrm2, asum, amax or amin.
cublasStatus_t magnitude(const char* name, std::string_view routine, cublasHandle_t handle, std::int64_t n,
                         const Operand& x, void* result, Element element) {
  return blas_api(handle, [&](Blas& blas) {
    if (n <= 0 || x.leading <= 0) return deliver(blas, result, bytes_of(element), nullptr);
    deliver(blas, result, bytes_of(element), [&](void* on_device) {
      // Squares must not overflow, and an index must be exact.
      Algebra let(true);
      const auto size_of = [&](Value part) {
        return routine == "nrm2" ? let(Op::multiply, {part, part}) : let(Op::absolute, {part});
      };
      const Numbers numbers = let.read(Matrix::column(x, n));
      Value value = size_of(numbers.real);
      if (numbers.imaginary) value = let(Op::add, {value, size_of(*numbers.imaginary)});
      const bool is_place = routine == "amax" || routine == "amin";
      if (is_place) {
        const Value extreme = let(routine == "amax" ? Op::largest : Op::least, {value}, {1, 1});
        const Value places =
            let(Op::select, {let(Op::index, {}, {1, n}, {1}), let.constant(std::numeric_limits<double>::infinity()),
                             let(Op::equal, {value, extreme})});
        value = let(Op::add, {let(Op::least, {places}, {1, 1}), let.constant(1)});
      } else {
        value = let(Op::sum, {value}, {1, 1});
      }
      let.store(routine == "nrm2" ? let(Op::root, {value}) : value, {element, address_in(on_device), {1, 1}, {1, 1}});
      blas.queue(let, name, estimates::Sweep{is_place ? "amax" : std::string(routine), n, x.type.bytes()});
    });
  });
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
#define SMSP_SCAL(width, Int, letters, Number, type, Alpha, alpha_type)                                       \
  cublasStatus_t cublas##letters##scal_v2##width(cublasHandle_t handle, Int n, const Alpha* alpha, Number* x, \
                                                 Int incx) {                                                  \
    return update(__func__, "scal", handle, n, alpha, alpha_type, {x, type, incx}, {x, type, incx});          \
  }

#define SMSP_UPDATES(width, Int, letter, Number, type)                                                              \
  SMSP_SCAL(width, Int, letter, Number, type, Number, type)                                                         \
  cublasStatus_t cublas##letter##axpy_v2##width(cublasHandle_t handle, Int n, const Number* alpha, const Number* x, \
                                                Int incx, Number* y, Int incy) {                                    \
    return update(__func__, "axpy", handle, n, alpha, type, {x, type, incx}, {y, type, incy});                      \
  }                                                                                                                 \
  cublasStatus_t cublas##letter##copy_v2##width(cublasHandle_t handle, Int n, const Number* x, Int incx, Number* y, \
                                                Int incy) {                                                         \
    return update(__func__, "copy", handle, n, nullptr, type, {x, type, incx}, {y, type, incy});                    \
  }                                                                                                                 \
  cublasStatus_t cublas##letter##swap_v2##width(cublasHandle_t handle, Int n, Number* x, Int incx, Number* y,       \
                                                Int incy) {                                                         \
    return update(__func__, "swap", handle, n, nullptr, type, {x, type, incx}, {y, type, incy});                    \
  }

#define SMSP_DOT(width, Int, name, Number, type, conjugates)                                                          \
  cublasStatus_t name##_v2##width(cublasHandle_t handle, Int n, const Number* x, Int incx, const Number* y, Int incy, \
                                  Number* result) {                                                                   \
    return dot(__func__, handle, n, {x, type, incx}, {y, type, incy}, result, type, conjugates);                      \
  }

#define SMSP_MAGNITUDE(width, Int, letters, routine, Number, type, Result, element)                            \
  cublasStatus_t cublas##letters##routine##_v2##width(cublasHandle_t handle, Int n, const Number* x, Int incx, \
                                                      Result* result) {                                        \
    return magnitude(__func__, #routine, handle, n, {x, type, incx}, result, element);                         \
  }

#define SMSP_MAGNITUDES(width, Int, letters, of_index, Number, type, Real)                                       \
  SMSP_MAGNITUDE(width, Int, letters, nrm2, Number, type, Real, NumberType(type).element)                        \
  SMSP_MAGNITUDE(width, Int, letters, asum, Number, type, Real, NumberType(type).element)                        \
  SMSP_MAGNITUDE(width, Int, of_index, amax, Number, type, Int, sizeof n == 4 ? Element::int32 : Element::int64) \
  SMSP_MAGNITUDE(width, Int, of_index, amin, Number, type, Int, sizeof n == 4 ? Element::int32 : Element::int64)

#define SMSP_MIXED_DOT(width, Int, name, Type, conjugates)                                                      \
  cublasStatus_t name##width(cublasHandle_t handle, Int n, const void* x, Type x_type, Int incx, const void* y, \
                             Type y_type, Int incy, void* result, Type result_type, Type) {                     \
    return dot(__func__, handle, n, {x, x_type, incx}, {y, y_type, incy}, result, result_type, conjugates);     \
  }

#define SMSP_MIXED_ROUTINES(width, Int, Type)                                                                          \
  SMSP_MIXED_DOT(width, Int, cublasDotEx, Type, false)                                                                 \
  SMSP_MIXED_DOT(width, Int, cublasDotcEx, Type, true)                                                                 \
  cublasStatus_t cublasAxpyEx##width(cublasHandle_t handle, Int n, const void* alpha, Type alpha_type, const void* x,  \
                                     Type x_type, Int incx, void* y, Type y_type, Int incy, Type) {                    \
    return update(__func__, "axpy", handle, n, alpha, alpha_type, {x, x_type, incx}, {y, y_type, incy});               \
  }                                                                                                                    \
  cublasStatus_t cublasScalEx##width(cublasHandle_t handle, Int n, const void* alpha, Type alpha_type, void* x,        \
                                     Type x_type, Int incx, Type) {                                                    \
    return update(__func__, "scal", handle, n, alpha, alpha_type, {x, x_type, incx}, {x, x_type, incx});               \
  }                                                                                                                    \
  cublasStatus_t cublasNrm2Ex##width(cublasHandle_t handle, Int n, const void* x, Type x_type, Int incx, void* result, \
                                     Type result_type, Type) {                                                         \
    return magnitude(__func__, "nrm2", handle, n, {x, x_type, incx}, result, NumberType(result_type).element);         \
  }

extern "C" {
SMSP_EACH_TYPE(SMSP_UPDATES)
SMSP_BOTH_WIDTHS(SMSP_SCAL, Cs, cuComplex, CUDA_C_32F, float, CUDA_R_32F)
SMSP_BOTH_WIDTHS(SMSP_SCAL, Zd, cuDoubleComplex, CUDA_C_64F, double, CUDA_R_64F)
SMSP_BOTH_WIDTHS(SMSP_DOT, cublasSdot, float, CUDA_R_32F, false)
SMSP_BOTH_WIDTHS(SMSP_DOT, cublasDdot, double, CUDA_R_64F, false)
SMSP_BOTH_WIDTHS(SMSP_DOT, cublasCdotu, cuComplex, CUDA_C_32F, false)
SMSP_BOTH_WIDTHS(SMSP_DOT, cublasCdotc, cuComplex, CUDA_C_32F, true)
SMSP_BOTH_WIDTHS(SMSP_DOT, cublasZdotu, cuDoubleComplex, CUDA_C_64F, false)
SMSP_BOTH_WIDTHS(SMSP_DOT, cublasZdotc, cuDoubleComplex, CUDA_C_64F, true)
SMSP_BOTH_WIDTHS(SMSP_MAGNITUDES, S, Is, float, CUDA_R_32F, float)
SMSP_BOTH_WIDTHS(SMSP_MAGNITUDES, D, Id, double, CUDA_R_64F, double)
SMSP_BOTH_WIDTHS(SMSP_MAGNITUDES, Sc, Ic, cuComplex, CUDA_C_32F, float)
SMSP_BOTH_WIDTHS(SMSP_MAGNITUDES, Dz, Iz, cuDoubleComplex, CUDA_C_64F, double)
SMSP_BOTH_WIDTHS(SMSP_MIXED_ROUTINES, cudaDataType)
}
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)

}  // namespace smsp::libraries
