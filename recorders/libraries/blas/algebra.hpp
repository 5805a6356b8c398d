// BLAS's matrices and scalars as steps of a recipe. A recipe's numbers are real, so a complex matrix is two of them.
#pragma once

#include <cublas_api.h>

#include <cstdint>
#include <functional>
#include <optional>

#include "libraries/calls.hpp"

namespace smsp::libraries {

struct NumberType {
  /// Stops the program for a type that smsp lacks.
  NumberType(cudaDataType type);

  [[nodiscard]] int bytes() const { return bytes_of(element) * (is_complex ? 2 : 1); }
  [[nodiscard]] bool needs_fp64() const { return element == Element::fp64 || element == Element::int32; }
  bool operator==(const NumberType&) const = default;

  Element element = Element::fp32;
  bool is_complex = false;
};

/// Where a call's matrices of one kind lie.
struct Operand {
  const void* first = nullptr;
  NumberType type;
  std::int64_t leading = 1;  ///< the leading dimension, or a vector's increment
  std::int64_t apart = 0;    ///< the matrices of a batch
  bool is_table = false;     ///< `first` leads to a pointer for each
};

struct Matrix {
  /// One that has those sizes after the operation. Fails if the leading dimension is too short.
  static Matrix of(const Operand& operand, std::int64_t rows, std::int64_t columns,
                   cublasOperation_t operation = CUBLAS_OP_N);
  /// A vector, which starts at its far end if the increment is negative.
  static Matrix column(const Operand& operand, std::int64_t rows);

  [[nodiscard]] Matrix transposed(bool conjugates = false) const;
  /// The real or the imaginary part. Its sizes are the columns and then the rows, in the order in which BLAS lays them.
  [[nodiscard]] Tensor tensor(int part = 0) const;

  Operand operand;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t row_stride = 1;
  std::int64_t column_stride = 1;
  std::int64_t skipped = 0;  ///< elements before the first
  bool is_conjugated = false;
};

struct Scalar {
  static Scalar one();
  static Scalar zero();

  /// False for one on the device, whose value is not known yet.
  [[nodiscard]] bool is(double number) const;
  [[nodiscard]] double on_host(int part) const;

  const void* pointer = nullptr;
  NumberType type;
  bool is_on_device = false;
};

struct Numbers {
  Value real = 0;
  std::optional<Value> imaginary;
};

class Algebra : public Writer {
 public:
  using Writer::Writer;

  Numbers read(const Matrix& matrix);
  Numbers read(const Scalar& scalar);
  void write(const Numbers& numbers, const Matrix& matrix);

  /// `op` is one of the kinds of multiplication.
  Numbers times(Op op, const Numbers& first, const Numbers& second);
  /// Of matrices with no columns and no rows it is zero.
  Numbers product(const Matrix& a, const Matrix& b);
  /// As in BLAS, a term whose scalar is zero is not even read.
  Numbers sum(const Scalar& alpha, const std::function<Numbers()>& first, const Scalar& beta,
              const std::function<Numbers()>& second);
};

/// `compute` decides whether FP32 may go to the tensor cores.
estimates::Gemm gemm_shape(const Matrix& a, const Matrix& b, const Matrix& d, std::int64_t batch,
                           cublasComputeType_t compute);

}  // namespace smsp::libraries
