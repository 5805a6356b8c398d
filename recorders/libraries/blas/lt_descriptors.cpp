#include "libraries/blas/lt_descriptors.hpp"

#include <array>
#include <cstdint>
#include <numeric>

#include "libraries/blas/handle.hpp"

namespace smsp::libraries {
namespace {

/// `sizes` has the bytes of each attribute, by its number.
template <class Opaque, std::size_t kCount>
std::span<std::byte> bytes_at(Opaque* descriptor, const std::array<int, kCount>& sizes, int attribute) {
  expect(descriptor != nullptr, CUBLAS_STATUS_INVALID_VALUE);
  if (attribute < 0 || attribute >= std::ssize(sizes)) return {};
  const int before = std::accumulate(sizes.begin(), sizes.begin() + attribute, 0);
  return std::as_writable_bytes(std::span(descriptor, 1)).subspan(before, sizes[attribute]);
}

void set_lt_attribute(auto descriptor, int attribute, const void* value, std::size_t size) {
  const std::span<std::byte> bytes = attribute_bytes(descriptor, attribute);
  expect(value != nullptr && size > 0 && size == bytes.size(), CUBLAS_STATUS_INVALID_VALUE);
  std::memcpy(bytes.data(), value, size);
}

void set_lt_attribute(auto descriptor, int attribute, auto value) {
  set_lt_attribute(descriptor, attribute, &value, sizeof value);
}

void get_lt_attribute(auto descriptor, int attribute, void* value, std::size_t size, std::size_t* written) {
  const std::span<std::byte> bytes = attribute_bytes(descriptor, attribute);
  expect(!bytes.empty() && (size == 0 ? written != nullptr : value != nullptr && size == bytes.size()),
         CUBLAS_STATUS_INVALID_VALUE);
  if (written != nullptr) *written = bytes.size();
  if (size > 0) std::memcpy(value, bytes.data(), size);
}

template <class Opaque>
void clear_descriptor(Opaque* descriptor, std::size_t size) {
  expect(descriptor != nullptr, CUBLAS_STATUS_INVALID_VALUE);
  expect(size >= sizeof(Opaque), CUBLAS_STATUS_ALLOC_FAILED);
  *descriptor = {};
}

}  // namespace

std::span<std::byte> attribute_bytes(cublasLtMatrixLayout_t layout, int attribute) {
  return bytes_at(layout, std::array{4, 4, 8, 8, 8, 4, 8, 8, 4}, attribute);
}

std::span<std::byte> attribute_bytes(cublasLtMatmulDesc_t operation, int attribute) {
  constexpr std::array kSizes = {4, 4, 4, 4, 4, 4, 4, 4, 8, 0, 8, 8, 8, 8, 8, 4, 0, 8, 8, 8,
                                 8, 8, 4, 8, 8, 1, 4, 4, 4, 8, 8, 4, 4, 4, 4, 4, 8, 4, 8};
  return bytes_at(operation, kSizes, attribute);
}

std::span<std::byte> attribute_bytes(cublasLtMatmulPreference_t preference, int attribute) {
  return bytes_at(preference, std::array{4, 8, 0, 4, 0, 4, 4, 4, 4, 4, 0, 0, 8}, attribute);
}

extern "C" {

cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t matLayout, size_t size, cudaDataType type,
                                                 uint64_t rows, uint64_t cols, int64_t ld) {
  return blas_api([&] {
    clear_descriptor(matLayout, size);
    set_lt_attribute(matLayout, CUBLASLT_MATRIX_LAYOUT_TYPE, type);
    set_lt_attribute(matLayout, CUBLASLT_MATRIX_LAYOUT_ROWS, rows);
    set_lt_attribute(matLayout, CUBLASLT_MATRIX_LAYOUT_COLS, cols);
    set_lt_attribute(matLayout, CUBLASLT_MATRIX_LAYOUT_LD, ld);
    set_lt_attribute(matLayout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, 1);
  });
}

cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t matmulDesc, size_t size,
                                               cublasComputeType_t computeType, cudaDataType_t scaleType) {
  return blas_api([&] {
    clear_descriptor(matmulDesc, size);
    set_lt_attribute(matmulDesc, CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, computeType);
    set_lt_attribute(matmulDesc, CUBLASLT_MATMUL_DESC_SCALE_TYPE, scaleType);
    set_lt_attribute(matmulDesc, CUBLASLT_MATMUL_DESC_FILL_MODE, CUBLAS_FILL_MODE_FULL);
    set_lt_attribute(matmulDesc, CUBLASLT_MATMUL_DESC_EPILOGUE, CUBLASLT_EPILOGUE_DEFAULT);
    set_lt_attribute(matmulDesc, CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE, -1);
    set_lt_attribute(matmulDesc, CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, -1);
  });
}

cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t pref, size_t size) {
  return blas_api([&] { clear_descriptor(pref, size); });
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* matLayout, cudaDataType type, uint64_t rows,
                                          uint64_t cols, int64_t ld) {
  if (matLayout == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  return cublasLtMatrixLayoutInit(*matLayout = new cublasLtMatrixLayoutOpaque_t, type, rows, cols, ld);
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* matmulDesc, cublasComputeType_t computeType,
                                        cudaDataType_t scaleType) {
  if (matmulDesc == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  return cublasLtMatmulDescInit(*matmulDesc = new cublasLtMatmulDescOpaque_t, computeType, scaleType);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* pref) {
  if (pref == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  return cublasLtMatmulPreferenceInit(*pref = new cublasLtMatmulPreferenceOpaque_t);
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
#define SMSP_LT_DESCRIPTOR(name, Attribute)                                                                     \
  cublasStatus_t name##Destroy(name##_t descriptor) {                                                           \
    delete descriptor;                                                                                          \
    return CUBLAS_STATUS_SUCCESS;                                                                               \
  }                                                                                                             \
  cublasStatus_t name##SetAttribute(name##_t descriptor, Attribute attribute, const void* value, size_t size) { \
    return blas_api([&] { set_lt_attribute(descriptor, attribute, value, size); });                             \
  }                                                                                                             \
  cublasStatus_t name##GetAttribute(name##_t descriptor, Attribute attribute, void* value, size_t size,         \
                                    size_t* written) {                                                          \
    return blas_api([&] { get_lt_attribute(descriptor, attribute, value, size, written); });                    \
  }
SMSP_LT_DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t)
SMSP_LT_DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t)
SMSP_LT_DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t)
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
}

}  // namespace smsp::libraries
