#include "libraries/blas/algebra.hpp"

#include <cuda_fp16.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <string>

namespace smsp::libraries {

NumberType::NumberType(cudaDataType type) : is_complex(type == CUDA_C_32F || type == CUDA_C_64F) {
  static const auto& elements = *new std::map<cudaDataType, Element>{
      {CUDA_R_64F, Element::fp64},     {CUDA_C_64F, Element::fp64},     {CUDA_R_32F, Element::fp32},
      {CUDA_C_32F, Element::fp32},     {CUDA_R_16F, Element::fp16},     {CUDA_R_16BF, Element::bf16},
      {CUDA_R_8F_E4M3, Element::e4m3}, {CUDA_R_8F_E5M2, Element::e5m2}, {CUDA_R_32I, Element::int32},
      {CUDA_R_8I, Element::int8}};
  if (!elements.contains(type)) lacks_use("cuBLAS with the cudaDataType " + std::to_string(type));
  element = elements.at(type);
}

Matrix Matrix::of(const Operand& operand, std::int64_t rows, std::int64_t columns, cublasOperation_t operation) {
  expect(operation >= CUBLAS_OP_N && operation <= CUBLAS_OP_C, CUBLAS_STATUS_INVALID_VALUE);
  if (operation != CUBLAS_OP_N) return of(operand, columns, rows).transposed(operation == CUBLAS_OP_C);
  expect(rows >= 0 && columns >= 0 && operand.leading >= std::max<std::int64_t>(rows, 1), CUBLAS_STATUS_INVALID_VALUE);
  return {operand, rows, columns, 1, operand.leading};
}

Matrix Matrix::column(const Operand& operand, std::int64_t rows) {
  return {operand, rows, 1, operand.leading, 1, operand.leading < 0 ? (1 - rows) * operand.leading : 0};
}

Matrix Matrix::transposed(bool conjugates) const {
  return {operand, columns, rows, column_stride, row_stride, skipped, is_conjugated != conjugates};
}

Tensor Matrix::tensor(int part) const {
  const int parts = operand.type.is_complex ? 2 : 1;
  const std::int64_t first = skipped * parts + part;
  return {.element = operand.type.element,
          .address = address_in(operand.first) + (operand.is_table ? 0 : first * bytes_of(operand.type.element)),
          .sizes = {columns, rows},
          .strides = {column_stride * parts, row_stride * parts},
          .apart = operand.is_table ? first : operand.apart * parts,
          .is_table = operand.is_table};
}

Scalar Scalar::one() {
  static constexpr double kOne = 1;
  return {&kOne, CUDA_R_64F};
}

Scalar Scalar::zero() {
  static constexpr double kZero = 0;
  return {&kZero, CUDA_R_64F};
}

bool Scalar::is(double number) const {
  return !is_on_device && on_host(0) == number && (!type.is_complex || on_host(1) == 0);
}

double Scalar::on_host(int part) const {
  expect(pointer != nullptr, CUBLAS_STATUS_INVALID_VALUE);
  switch (type.element) {
    case Element::fp64: return static_cast<const double*>(pointer)[part];
    case Element::fp32: return static_cast<const float*>(pointer)[part];
    case Element::fp16: return __half2float(*static_cast<const __half*>(pointer));
    case Element::int32: return *static_cast<const int*>(pointer);
    default: throw Failure{CUBLAS_STATUS_NOT_SUPPORTED};
  }
}

Numbers Algebra::read(const Matrix& matrix) {
  Numbers numbers{load(matrix.tensor())};
  if (matrix.operand.type.is_complex) numbers.imaginary = load(matrix.tensor(1));
  if (numbers.imaginary && matrix.is_conjugated) numbers.imaginary = (*this)(Op::negate, {*numbers.imaginary});
  return numbers;
}

Numbers Algebra::read(const Scalar& scalar) {
  if (scalar.is_on_device) return read(Matrix::column({scalar.pointer, scalar.type}, 1));
  Numbers numbers{constant(scalar.on_host(0))};
  if (scalar.type.is_complex) numbers.imaginary = constant(scalar.on_host(1));
  return numbers;
}

void Algebra::write(const Numbers& numbers, const Matrix& matrix) {
  store(numbers.real, matrix.tensor());
  if (matrix.operand.type.is_complex) store(numbers.imaginary ? *numbers.imaginary : constant(0), matrix.tensor(1));
}

Numbers Algebra::times(Op op, const Numbers& first, const Numbers& second) {
  Algebra& let = *this;
  Numbers result{let(op, {first.real, second.real})};
  if (first.imaginary) result.imaginary = let(op, {*first.imaginary, second.real});
  if (!second.imaginary) return result;
  const Value mixed = let(op, {first.real, *second.imaginary});
  if (!first.imaginary) return {result.real, mixed};
  return {let(Op::subtract, {result.real, let(op, {*first.imaginary, *second.imaginary})}),
          let(Op::add, {*result.imaginary, mixed})};
}

Numbers Algebra::product(const Matrix& a, const Matrix& b) {
  if (a.columns == 0) return {constant(0)};
  // Each tensor is its matrix transposed, so they change places.
  const Numbers right = read(b);
  return times(Op::product, right, read(a));
}

Numbers Algebra::sum(const Scalar& alpha, const std::function<Numbers()>& first, const Scalar& beta,
                     const std::function<Numbers()>& second) {
  const auto term = [&](const Scalar& scalar, const std::function<Numbers()>& numbers) -> Numbers {
    if (scalar.is(0)) return {constant(0)};
    const Numbers plain = numbers();
    return scalar.is(1) ? plain : times(Op::scale, read(scalar), plain);
  };
  const Numbers left = term(alpha, first);
  if (beta.is(0)) return left;
  const Numbers right = term(beta, second);
  Numbers both{(*this)(Op::add, {left.real, right.real}), left.imaginary ? left.imaginary : right.imaginary};
  if (left.imaginary && right.imaginary) both.imaginary = (*this)(Op::add, {*left.imaginary, *right.imaginary});
  return both;
}

estimates::Gemm gemm_shape(const Matrix& a, const Matrix& b, const Matrix& d, std::int64_t batch,
                           cublasComputeType_t compute) {
  using estimates::Math;
  if (d.row_stride != 1 && d.column_stride == 1)
    return gemm_shape(b.transposed(), a.transposed(), d.transposed(), batch, compute);
  const NumberType type = a.operand.type;
  const bool is_fast = compute >= CUBLAS_COMPUTE_32F_FAST_16F && compute <= CUBLAS_COMPUTE_32F_FAST_TF32;
  const Math math = type.element == Element::fp64   ? (type.is_complex ? Math::complex64 : Math::fp64)
                    : type.is_complex               ? Math::complex32
                    : type.element == Element::int8 ? Math::int8
                    : type.bytes() == 4             ? (is_fast ? Math::tf32 : Math::fp32)
                    : type.bytes() == 2             ? Math::half
                                                    : Math::fp8;
  std::uint64_t alignment = 16;
  for (const Operand& operand : {a.operand, b.operand, d.operand}) {
    alignment = std::gcd(alignment, static_cast<std::uint64_t>(operand.leading) * operand.type.bytes());
    if (!operand.is_table) alignment = std::gcd(alignment, address_in(operand.first));
  }
  return {.math = math,
          .m = d.rows,
          .n = d.columns,
          .k = a.columns,
          .batch = batch,
          .transposes_a = a.row_stride != 1,
          .transposes_b = b.row_stride != 1,
          .result_bytes = d.operand.type.bytes(),
          .alignment = static_cast<int>(alignment)};
}

}  // namespace smsp::libraries
