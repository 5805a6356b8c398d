// cuBLASLt's descriptors. A program may hold one in its own memory and copy it, so each is plain bytes: its attributes,
// one after another.
#pragma once

#include <cublasLt.h>

#include <cstddef>
#include <cstring>
#include <span>

namespace smsp::libraries {

/// Empty for an attribute that the descriptor lacks. Fails for a null descriptor.
std::span<std::byte> attribute_bytes(cublasLtMatrixLayout_t layout, int attribute);
std::span<std::byte> attribute_bytes(cublasLtMatmulDesc_t operation, int attribute);
std::span<std::byte> attribute_bytes(cublasLtMatmulPreference_t preference, int attribute);

/// `Number` is at least as large as the attribute.
template <class Number>
Number attribute_of(auto descriptor, int attribute) {
  const std::span<std::byte> bytes = attribute_bytes(descriptor, attribute);
  Number number{};
  std::memcpy(&number, bytes.data(), bytes.size());
  return number;
}

/// Attributes and values that the headers of early releases of CUDA 12 lack.
inline constexpr int kLayoutBatchMode = 8;
inline constexpr int kScaleModeOfA = 31;
inline constexpr int kScaleModeOfB = 32;
inline constexpr int kOuterVectorOfScales = 3;

}  // namespace smsp::libraries
