// cuBLAS's routines on matrices: GEMM in all its forms, GEMV, GER and GEAM.
#include "libraries/blas/handle.hpp"

namespace smsp::libraries {
namespace {

struct GemmSizes {
  cublasOperation_t on_a;
  cublasOperation_t on_b;
  std::int64_t m;
  std::int64_t n;
  std::int64_t k;
  std::int64_t batch = 1;
};

cudaDataType scalar_type(cublasComputeType_t compute, NumberType result) {
  if (compute == CUBLAS_COMPUTE_16F || compute == CUBLAS_COMPUTE_16F_PEDANTIC) return CUDA_R_16F;
  if (compute == CUBLAS_COMPUTE_32I || compute == CUBLAS_COMPUTE_32I_PEDANTIC) return CUDA_R_32I;
  if (result.element == Element::fp64) return result.is_complex ? CUDA_C_64F : CUDA_R_64F;
  return result.is_complex ? CUDA_C_32F : CUDA_R_32F;
}

/// C becomes alpha A B + beta C.
void queue_product(const Blas& blas, const char* name, const Scalar& alpha, const Matrix& a, const Matrix& b,
                   const Scalar& beta, const Matrix& c, std::int64_t batch, const estimates::Shape& shape) {
  expect(batch >= 0, CUBLAS_STATUS_INVALID_VALUE);
  if (c.rows == 0 || c.columns == 0 || batch == 0) return;
  Algebra let(c.operand.type.needs_fp64(), batch);
  const auto product = [&] { return let.product(a, b); };
  let.write(let.sum(alpha, product, beta, [&] { return let.read(c); }), c);
  blas.queue(let, name, shape);
}

cublasStatus_t gemm(const char* name, cublasHandle_t handle, const GemmSizes& sizes, const void* alpha,
                    const Operand& of_a, const Operand& of_b, const void* beta, const Operand& of_c,
                    cublasComputeType_t compute) {
  return blas_api(handle, [&](Blas& blas) {
    const Matrix a = Matrix::of(of_a, sizes.m, sizes.k, sizes.on_a);
    const Matrix b = Matrix::of(of_b, sizes.k, sizes.n, sizes.on_b);
    const Matrix c = Matrix::of(of_c, sizes.m, sizes.n);
    const bool widens = of_a.type.bytes() < 4 && of_c.type.bytes() == 4;
    expect(of_a.type == of_b.type && (of_a.type == of_c.type || widens), CUBLAS_STATUS_NOT_SUPPORTED);

    const int mode = blas.math_mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    const bool allows_tf32 = mode == CUBLAS_TF32_TENSOR_OP_MATH || mode == CUBLAS_TENSOR_OP_MATH;
    estimates::Gemm shape = gemm_shape(
        a, b, c, sizes.batch, allows_tf32 && compute == CUBLAS_COMPUTE_32F ? CUBLAS_COMPUTE_32F_FAST_TF32 : compute);
    const NumberType scalar = scalar_type(compute, of_c.type);
    shape.adds = !blas.scalar(beta, scalar).is(0);
    queue_product(blas, name, blas.scalar(alpha, scalar), a, b, blas.scalar(beta, scalar), c, sizes.batch, shape);
  });
}

cublasStatus_t gemv(const char* name, cublasHandle_t handle, cublasOperation_t operation, std::int64_t m,
                    std::int64_t n, const void* alpha, const Operand& a, const Operand& x, const void* beta,
                    const Operand& y, std::int64_t batch = 1) {
  return blas_api(handle, [&](Blas& blas) {
    const bool is_plain = operation == CUBLAS_OP_N;
    const Matrix matrix = Matrix::of(a, is_plain ? m : n, is_plain ? n : m, operation);
    expect(x.leading != 0 && y.leading != 0, CUBLAS_STATUS_INVALID_VALUE);
    if (matrix.columns == 0) return;
    queue_product(blas, name, blas.scalar(alpha, a.type), matrix, Matrix::column(x, matrix.columns),
                  blas.scalar(beta, a.type), Matrix::column(y, matrix.rows), batch,
                  estimates::Sweep{is_plain ? "gemv_n" : "gemv_t", m * n * batch, a.type.bytes()});
  });
}

cublasStatus_t ger(const char* name, cublasHandle_t handle, std::int64_t m, std::int64_t n, const void* alpha,
                   const Operand& x, const Operand& y, const Operand& a, bool conjugates) {
  return blas_api(handle, [&](Blas& blas) {
    expect(x.leading != 0 && y.leading != 0, CUBLAS_STATUS_INVALID_VALUE);
    queue_product(blas, name, blas.scalar(alpha, a.type), Matrix::column(x, m),
                  Matrix::column(y, n).transposed(conjugates), Scalar::one(), Matrix::of(a, m, n), 1,
                  estimates::Sweep{"ger", m * n, a.type.bytes()});
  });
}

cublasStatus_t geam(const char* name, cublasHandle_t handle, const GemmSizes& sizes, const void* alpha,
                    const Operand& a, const void* beta, const Operand& b, const Operand& of_c) {
  return blas_api(handle, [&](Blas& blas) {
    const Matrix c = Matrix::of(of_c, sizes.m, sizes.n);
    if (c.rows == 0 || c.columns == 0) return;
    Algebra let(a.type.needs_fp64());
    const auto first = [&] { return let.read(Matrix::of(a, c.rows, c.columns, sizes.on_a)); };
    const auto second = [&] { return let.read(Matrix::of(b, c.rows, c.columns, sizes.on_b)); };
    let.write(let.sum(blas.scalar(alpha, a.type), first, blas.scalar(beta, a.type), second), c);
    const char* const routine = blas.scalar(beta, a.type).is(0) ? "copy" : "geam";
    blas.queue(let, name, estimates::Sweep{routine, c.rows * c.columns, a.type.bytes()});
  });
}

constexpr cublasComputeType_t compute_for(cudaDataType type) {
  return type == CUDA_R_16F                         ? CUBLAS_COMPUTE_16F
         : type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F
                                                    : CUBLAS_COMPUTE_32F;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
#define SMSP_GEMM_START(Int) cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b, Int m, Int n, Int k

#define SMSP_GEMM(width, Int, name, Number, type)                                                                     \
  cublasStatus_t name##width(SMSP_GEMM_START(Int), const Number* alpha, const Number* a, Int lda, const Number* b,    \
                             Int ldb, const Number* beta, Number* c, Int ldc) {                                       \
    return gemm(__func__, handle, {on_a, on_b, m, n, k}, alpha, {a, type, lda}, {b, type, ldb}, beta, {c, type, ldc}, \
                compute_for(type));                                                                                   \
  }

#define SMSP_BATCHED_GEMMS(width, Int, letter, Number, type)                                                         \
  cublasStatus_t cublas##letter##gemmBatched##width(                                                                 \
      SMSP_GEMM_START(Int), const Number* alpha, const Number* const a[], Int lda, const Number* const b[], Int ldb, \
      const Number* beta, Number* const c[], Int ldc, Int batch) {                                                   \
    return gemm(__func__, handle, {on_a, on_b, m, n, k, batch}, alpha, {a, type, lda, 0, true},                      \
                {b, type, ldb, 0, true}, beta, {c, type, ldc, 0, true}, compute_for(type));                          \
  }                                                                                                                  \
  cublasStatus_t cublas##letter##gemmStridedBatched##width(                                                          \
      SMSP_GEMM_START(Int), const Number* alpha, const Number* a, Int lda, long long a_apart, const Number* b,       \
      Int ldb, long long b_apart, const Number* beta, Number* c, Int ldc, long long c_apart, Int batch) {            \
    return gemm(__func__, handle, {on_a, on_b, m, n, k, batch}, alpha, {a, type, lda, a_apart},                      \
                {b, type, ldb, b_apart}, beta, {c, type, ldc, c_apart}, compute_for(type));                          \
  }

#define SMSP_MIXED_GEMMS(width, Int, Type)                                                                            \
  cublasStatus_t cublasSgemmEx##width(SMSP_GEMM_START(Int), const float* alpha, const void* a, Type a_type, Int lda,  \
                                      const void* b, Type b_type, Int ldb, const float* beta, void* c, Type c_type,   \
                                      Int ldc) {                                                                      \
    return gemm(__func__, handle, {on_a, on_b, m, n, k}, alpha, {a, a_type, lda}, {b, b_type, ldb}, beta,             \
                {c, c_type, ldc}, CUBLAS_COMPUTE_32F);                                                                \
  }                                                                                                                   \
  cublasStatus_t cublasGemmEx##width(SMSP_GEMM_START(Int), const void* alpha, const void* a, Type a_type, Int lda,    \
                                     const void* b, Type b_type, Int ldb, const void* beta, void* c, Type c_type,     \
                                     Int ldc, cublasComputeType_t compute, cublasGemmAlgo_t) {                        \
    return gemm(__func__, handle, {on_a, on_b, m, n, k}, alpha, {a, a_type, lda}, {b, b_type, ldb}, beta,             \
                {c, c_type, ldc}, compute);                                                                           \
  }                                                                                                                   \
  cublasStatus_t cublasGemmBatchedEx##width(SMSP_GEMM_START(Int), const void* alpha, const void* const a[],           \
                                            Type a_type, Int lda, const void* const b[], Type b_type, Int ldb,        \
                                            const void* beta, void* const c[], Type c_type, Int ldc, Int batch,       \
                                            cublasComputeType_t compute, cublasGemmAlgo_t) {                          \
    return gemm(__func__, handle, {on_a, on_b, m, n, k, batch}, alpha, {a, a_type, lda, 0, true},                     \
                {b, b_type, ldb, 0, true}, beta, {c, c_type, ldc, 0, true}, compute);                                 \
  }                                                                                                                   \
  cublasStatus_t cublasGemmStridedBatchedEx##width(                                                                   \
      SMSP_GEMM_START(Int), const void* alpha, const void* a, Type a_type, Int lda, long long a_apart, const void* b, \
      Type b_type, Int ldb, long long b_apart, const void* beta, void* c, Type c_type, Int ldc, long long c_apart,    \
      Int batch, cublasComputeType_t compute, cublasGemmAlgo_t) {                                                     \
    return gemm(__func__, handle, {on_a, on_b, m, n, k, batch}, alpha, {a, a_type, lda, a_apart},                     \
                {b, b_type, ldb, b_apart}, beta, {c, c_type, ldc, c_apart}, compute);                                 \
  }

#define SMSP_GEMV_START(Int, Number) cublasHandle_t handle, cublasOperation_t on_a, Int m, Int n, const Number *alpha

#define SMSP_MATRIX_ROUTINES(width, Int, letter, Number, type)                                                         \
  SMSP_GEMM(width, Int, cublas##letter##gemm_v2, Number, type)                                                         \
  SMSP_BATCHED_GEMMS(width, Int, letter, Number, type)                                                                 \
  cublasStatus_t cublas##letter##gemv_v2##width(SMSP_GEMV_START(Int, Number), const Number* a, Int lda,                \
                                                const Number* x, Int incx, const Number* beta, Number* y, Int incy) {  \
    return gemv(__func__, handle, on_a, m, n, alpha, {a, type, lda}, {x, type, incx}, beta, {y, type, incy});          \
  }                                                                                                                    \
  cublasStatus_t cublas##letter##gemvBatched##width(SMSP_GEMV_START(Int, Number), const Number* const a[], Int lda,    \
                                                    const Number* const x[], Int incx, const Number* beta,             \
                                                    Number* const y[], Int incy, Int batch) {                          \
    return gemv(__func__, handle, on_a, m, n, alpha, {a, type, lda, 0, true}, {x, type, incx, 0, true}, beta,          \
                {y, type, incy, 0, true}, batch);                                                                      \
  }                                                                                                                    \
  cublasStatus_t cublas##letter##gemvStridedBatched##width(                                                            \
      SMSP_GEMV_START(Int, Number), const Number* a, Int lda, long long a_apart, const Number* x, Int incx,            \
      long long x_apart, const Number* beta, Number* y, Int incy, long long y_apart, Int batch) {                      \
    return gemv(__func__, handle, on_a, m, n, alpha, {a, type, lda, a_apart}, {x, type, incx, x_apart}, beta,          \
                {y, type, incy, y_apart}, batch);                                                                      \
  }                                                                                                                    \
  cublasStatus_t cublas##letter##geam##width(cublasHandle_t handle, cublasOperation_t on_a, cublasOperation_t on_b,    \
                                             Int m, Int n, const Number* alpha, const Number* a, Int lda,              \
                                             const Number* beta, const Number* b, Int ldb, Number* c, Int ldc) {       \
    return geam(__func__, handle, {on_a, on_b, m, n, 0}, alpha, {a, type, lda}, beta, {b, type, ldb}, {c, type, ldc}); \
  }

#define SMSP_GER(width, Int, name, Number, type, conjugates)                                                           \
  cublasStatus_t name##_v2##width(cublasHandle_t handle, Int m, Int n, const Number* alpha, const Number* x, Int incx, \
                                  const Number* y, Int incy, Number* a, Int lda) {                                     \
    return ger(__func__, handle, m, n, alpha, {x, type, incx}, {y, type, incy}, {a, type, lda}, conjugates);           \
  }

extern "C" {
SMSP_EACH_TYPE(SMSP_MATRIX_ROUTINES)
SMSP_BOTH_WIDTHS(SMSP_GEMM, cublasHgemm, __half, CUDA_R_16F)
SMSP_BOTH_WIDTHS(SMSP_BATCHED_GEMMS, H, __half, CUDA_R_16F)
SMSP_BOTH_WIDTHS(SMSP_MIXED_GEMMS, cudaDataType)
SMSP_BOTH_WIDTHS(SMSP_GER, cublasSger, float, CUDA_R_32F, false)
SMSP_BOTH_WIDTHS(SMSP_GER, cublasDger, double, CUDA_R_64F, false)
SMSP_BOTH_WIDTHS(SMSP_GER, cublasCgeru, cuComplex, CUDA_C_32F, false)
SMSP_BOTH_WIDTHS(SMSP_GER, cublasCgerc, cuComplex, CUDA_C_32F, true)
SMSP_BOTH_WIDTHS(SMSP_GER, cublasZgeru, cuDoubleComplex, CUDA_C_64F, false)
SMSP_BOTH_WIDTHS(SMSP_GER, cublasZgerc, cuDoubleComplex, CUDA_C_64F, true)
}
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)

}  // namespace smsp::libraries
