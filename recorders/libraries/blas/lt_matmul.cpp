// cuBLASLt's matmul, with its scales and epilogues. It has one algorithm, which needs no workspace.
#include <string>

#include "libraries/blas/handle.hpp"
#include "libraries/blas/lt_descriptors.hpp"

namespace smsp::libraries {
namespace {

Matrix matrix_in(cublasLtMatrixLayout_t layout, const void* first, cublasOperation_t operation = CUBLAS_OP_N) {
  const auto size = [&](int attribute) { return attribute_of<std::int64_t>(layout, attribute); };
  const Operand operand{first, attribute_of<cudaDataType>(layout, CUBLASLT_MATRIX_LAYOUT_TYPE),
                        size(CUBLASLT_MATRIX_LAYOUT_LD), size(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET),
                        size(kLayoutBatchMode) != 0};
  const std::int64_t order = size(CUBLASLT_MATRIX_LAYOUT_ORDER);
  if (order > CUBLASLT_ORDER_ROW || size(CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET) != 0)
    lacks_use("cublasLtMatmul on a tiled or planar layout");
  const Matrix matrix = Matrix::of(operand, size(CUBLASLT_MATRIX_LAYOUT_ROWS), size(CUBLASLT_MATRIX_LAYOUT_COLS),
                                   order == CUBLASLT_ORDER_ROW ? CUBLAS_OP_T : CUBLAS_OP_N);
  return operation == CUBLAS_OP_N ? matrix : matrix.transposed(operation == CUBLAS_OP_C);
}

struct Layouts {
  cublasLtMatrixLayout_t a;
  cublasLtMatrixLayout_t b;
  cublasLtMatrixLayout_t c;
  cublasLtMatrixLayout_t d;
};

class Matmul {
 public:
  /// Fails if the matrices do not go together.
  Matmul(cublasLtMatmulDesc_t operation, const Layouts& layouts, const void* a = nullptr, const void* b = nullptr,
         const void* c = nullptr, const void* d = nullptr)
      : operation_(operation),
        a_(matrix_in(layouts.a, a, get<cublasOperation_t>(CUBLASLT_MATMUL_DESC_TRANSA))),
        b_(matrix_in(layouts.b, b, get<cublasOperation_t>(CUBLASLT_MATMUL_DESC_TRANSB))),
        c_(matrix_in(layouts.c != nullptr ? layouts.c : layouts.d, c)),
        d_(matrix_in(layouts.d, d)),
        batch_(attribute_of<int>(layouts.d, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT)),
        let_(d_.operand.type.needs_fp64(), batch_) {
    expect(a_.rows == d_.rows && a_.columns == b_.rows && b_.columns == d_.columns && c_.rows == d_.rows &&
               c_.columns == d_.columns && batch_ >= 0,
           CUBLAS_STATUS_INVALID_VALUE);
    expect(a_.operand.type.bytes() == b_.operand.type.bytes(), CUBLAS_STATUS_NOT_SUPPORTED);
  }

  void queue(const void* alpha, const void* beta, cudaStream_t stream);

 private:
  template <class Number>
  [[nodiscard]] Number get(int attribute) const {
    return attribute_of<Number>(operation_, attribute);
  }
  [[nodiscard]] bool has(int part) const { return (get<int>(CUBLASLT_MATMUL_DESC_EPILOGUE) & part) == part; }
  [[nodiscard]] Operand operand(int pointer, int type, int apart, std::int64_t leading = 1) const;
  [[nodiscard]] Matrix bias(std::int64_t rows) const;
  [[nodiscard]] Matrix kept() const;
  Numbers scaled(const Numbers& numbers, int pointer, int mode = 0, bool is_by_column = false);
  void note_largest(Value value, int pointer);
  Value after_epilogue(Value value);

  cublasLtMatmulDesc_t operation_;
  Matrix a_;
  Matrix b_;
  Matrix c_;
  Matrix d_;
  std::int64_t batch_;
  Algebra let_;
};

/// One of the epilogue's, from the attributes with those numbers. Its type is D's unless it has its own.
Operand Matmul::operand(int pointer, int type, int apart, std::int64_t leading) const {
  NumberType own = d_.operand.type.bytes() == 1 ? NumberType(CUDA_R_16BF) : d_.operand.type;
  if (get<int>(type) >= 0) own = get<cudaDataType>(type);
  expect(get<void*>(pointer) != nullptr, CUBLAS_STATUS_INVALID_VALUE);
  return {get<void*>(pointer), own, leading, get<std::int64_t>(apart)};
}

Matrix Matmul::bias(std::int64_t rows) const {
  return Matrix::column(operand(CUBLASLT_MATMUL_DESC_BIAS_POINTER, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE,
                                CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE),
                        rows);
}

/// What the forward pass keeps for the backward one.
Matrix Matmul::kept() const {
  return Matrix::of(
      operand(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE,
              CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE, get<std::int64_t>(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD)),
      d_.rows, d_.columns);
}

Numbers Matmul::scaled(const Numbers& numbers, int pointer, int mode, bool is_by_column) {
  if (get<void*>(pointer) == nullptr) return numbers;
  if (mode != 0 && mode != kOuterVectorOfScales) lacks_use("cublasLtMatmul with block scales");
  const Matrix scales = Matrix::column({get<void*>(pointer), CUDA_R_32F}, mode == 0      ? 1
                                                                          : is_by_column ? d_.columns
                                                                                         : d_.rows);
  return let_.times(Op::multiply, let_.read(is_by_column ? scales.transposed() : scales), numbers);
}

void Matmul::note_largest(Value value, int pointer) {
  if (get<void*>(pointer) == nullptr) return;
  if (batch_ > 1) lacks_use("cublasLtMatmul for the largest number of a batch");
  let_.write({let_(Op::largest, {let_(Op::absolute, {value})}, {1, 1})},
             Matrix::column({get<void*>(pointer), CUDA_R_32F}, 1));
}

Value Matmul::after_epilogue(Value value) {
  const auto write_sums = [&](Value of, std::int64_t rows) {
    let_.write({let_(Op::sum, {of}, {1, rows})}, bias(rows));
  };
  if (has(CUBLASLT_EPILOGUE_RELU_AUX) || has(CUBLASLT_EPILOGUE_DRELU)) lacks_use("cublasLtMatmul with ReLU's bit mask");
  if (has(CUBLASLT_EPILOGUE_BIAS)) value = let_(Op::add, {value, let_.read(bias(d_.rows)).real});
  if (has(CUBLASLT_EPILOGUE_GELU_AUX)) {
    note_largest(value, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER);
    let_.write(scaled({value}, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_SCALE_POINTER), kept());
  }
  if (has(CUBLASLT_EPILOGUE_RELU)) value = let_(Op::maximum, {value, let_.constant(0)});
  if (has(CUBLASLT_EPILOGUE_GELU)) value = let_(Op::gelu, {value});
  if (has(CUBLASLT_EPILOGUE_DGELU)) value = let_(Op::multiply, {value, let_(Op::gelu_slope, {let_.read(kept()).real})});
  if (has(CUBLASLT_EPILOGUE_DGELU_BGRAD)) write_sums(value, d_.rows);
  if (has(CUBLASLT_EPILOGUE_BGRADA)) write_sums(let_.read(a_).real, d_.rows);
  if (has(CUBLASLT_EPILOGUE_BGRADB)) write_sums(let_.read(b_.transposed()).real, d_.columns);
  note_largest(value, CUBLASLT_MATMUL_DESC_AMAX_D_POINTER);
  return value;
}

void Matmul::queue(const void* alpha, const void* beta, cudaStream_t stream) {
  if (d_.rows == 0 || d_.columns == 0 || batch_ == 0) return;
  const int mode = get<int>(CUBLASLT_MATMUL_DESC_POINTER_MODE);
  if (mode == CUBLASLT_POINTER_MODE_DEVICE_VECTOR) lacks_use("cublasLtMatmul with a vector of betas");
  const bool has_alphas = mode > CUBLASLT_POINTER_MODE_DEVICE_VECTOR;
  const NumberType type = get<cudaDataType>(CUBLASLT_MATMUL_DESC_SCALE_TYPE);
  const bool is_on_device = mode == CUBLASLT_POINTER_MODE_DEVICE;
  const Scalar of_product = has_alphas ? Scalar::one() : Scalar{alpha, type, is_on_device};
  const Scalar of_c =
      mode == CUBLASLT_POINTER_MODE_ALPHA_DEVICE_VECTOR_BETA_ZERO ? Scalar::zero() : Scalar{beta, type, is_on_device};

  const auto product = [&] {
    Numbers numbers = scaled(let_.product(a_, b_), CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, get<int>(kScaleModeOfA));
    numbers = scaled(numbers, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, get<int>(kScaleModeOfB), true);
    if (!has_alphas) return numbers;
    const Operand alphas{alpha, type, 1, get<std::int64_t>(CUBLASLT_MATMUL_DESC_ALPHA_VECTOR_BATCH_STRIDE)};
    return let_.times(Op::multiply, let_.read(Matrix::column(alphas, d_.rows)), numbers);
  };
  const auto addend = [&] { return scaled(let_.read(c_), CUBLASLT_MATMUL_DESC_C_SCALE_POINTER); };
  Numbers result = let_.sum(of_product, product, of_c, addend);
  result.real = after_epilogue(result.real);
  let_.write(scaled(result, CUBLASLT_MATMUL_DESC_D_SCALE_POINTER), d_);

  estimates::Gemm shape = gemm_shape(a_, b_, d_, batch_, get<cublasComputeType_t>(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE));
  shape.adds = !of_c.is(0) || has(CUBLASLT_EPILOGUE_DGELU);
  shape.has_epilogue = get<int>(CUBLASLT_MATMUL_DESC_EPILOGUE) != CUBLASLT_EPILOGUE_DEFAULT;
  shape.has_gelu = has(CUBLASLT_EPILOGUE_GELU) || has(CUBLASLT_EPILOGUE_DGELU);
  let_.queue("cuBLASLt", "cublasLtMatmul", shape, stream);
}

cublasStatus_t lt_api(cublasLtHandle_t handle, const std::function<void()>& body) {
  return blas_api(reinterpret_cast<cublasHandle_t>(handle), [&](Blas&) { body(); });
}

}  // namespace

extern "C" {

cublasStatus_t cublasLtMatmul(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t computeDesc, const void* alpha,
                              const void* A, cublasLtMatrixLayout_t Adesc, const void* B, cublasLtMatrixLayout_t Bdesc,
                              const void* beta, const void* C, cublasLtMatrixLayout_t Cdesc, void* D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t* /*algo*/, void* /*workspace*/,
                              size_t /*workspaceSizeInBytes*/, cudaStream_t stream) {
  return lt_api(lightHandle, [&] {
    Matmul(computeDesc, {Adesc, Bdesc, Cdesc, Ddesc}, A, B, C, D).queue(alpha, beta, stream);
  });
}

cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t operationDesc,
                                       cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                       cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                       const cublasLtMatmulAlgo_t* /*algo*/, cublasLtMatmulHeuristicResult_t* result) {
  return lt_api(lightHandle, [&] {
    expect(result != nullptr, CUBLAS_STATUS_INVALID_VALUE);
    const Matmul fitting(operationDesc, {Adesc, Bdesc, Cdesc, Ddesc});
    *result = {.wavesCount = 1};
  });
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t operationDesc,
                                              cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                              cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                              cublasLtMatmulPreference_t /*preference*/, int requestedAlgoCount,
                                              cublasLtMatmulHeuristicResult_t heuristicResultsArray[],
                                              int* returnAlgoCount) {
  if (requestedAlgoCount <= 0 || returnAlgoCount == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  const cublasStatus_t status =
      cublasLtMatmulAlgoCheck(lightHandle, operationDesc, Adesc, Bdesc, Cdesc, Ddesc, nullptr, heuristicResultsArray);
  *returnAlgoCount = status == CUBLAS_STATUS_SUCCESS ? 1 : 0;
  return status;
}
}

}  // namespace smsp::libraries
