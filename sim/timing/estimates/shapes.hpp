// All that the time of a library's call is estimated from. The libraries' replacements fill these in.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

namespace smsp::estimates {

/// The operands of the multiplications. `half` is FP16 or BF16.
enum class Math : std::uint8_t { fp8, int8, half, tf32, fp32, fp64, complex32, complex64 };

/// In BLAS's terms: C is m by n, and each matrix lies column by column.
struct Gemm {
  Math math = Math::fp32;
  std::int64_t m = 1;
  std::int64_t n = 1;
  std::int64_t k = 1;
  std::int64_t batch = 1;
  bool transposes_a = false;
  bool transposes_b = false;
  int result_bytes = 4;  ///< of one element
  int alignment = 16;    ///< in bytes, at which every column starts; at most 16
  bool adds = false;     ///< it reads a matrix of the result's size
  bool has_epilogue = false;
  bool has_gelu = false;
};

/// A routine that passes once over its elements.
struct Sweep {
  std::string routine;  ///< axpy, gemv_t or philox_normal, for example
  std::int64_t elements = 1;
  int element_bytes = 4;
};

enum class Pass : std::uint8_t { forward, data, filter, backward, inference };

/// Its passes are forward, data and filter. Pixels, taps and strides are products over the spatial dimensions.
struct Convolution {
  Pass pass = Pass::forward;
  Math math = Math::tf32;
  bool has_channels_last = false;
  std::int64_t images = 1;
  std::int64_t input_channels = 1;
  std::int64_t output_channels = 1;
  std::int64_t groups = 1;
  std::int64_t input_pixels = 1;
  std::int64_t output_pixels = 1;
  std::int64_t taps = 1;
  std::int64_t strides = 1;
  bool is_bf16 = false;
};

/// Its passes are forward, backward and inference.
struct BatchNorm {
  Pass pass = Pass::forward;
  int element_bytes = 4;
  bool has_channels_last = false;
  std::int64_t images = 1;
  std::int64_t channels = 1;
  std::int64_t pixels = 1;
};

/// Its passes are forward and backward.
struct Attention {
  Pass pass = Pass::forward;
  std::int64_t heads = 1;  ///< of the whole batch
  std::int64_t queries = 1;
  std::int64_t keys = 1;
  std::int64_t head_size = 1;
  bool is_causal = false;
  bool has_dropout = false;
  bool has_bias = false;
};

using Shape = std::variant<Gemm, Sweep, Convolution, BatchNorm, Attention>;

constexpr int bytes_of(Math math) {
  switch (math) {
    case Math::fp8:
    case Math::int8: return 1;
    case Math::half: return 2;
    case Math::tf32:
    case Math::fp32: return 4;
    case Math::fp64:
    case Math::complex32: return 8;
    case Math::complex64: return 16;
  }
  return 0;
}

inline const char* name_of(Math math) {
  constexpr const char* kNames[] = {"fp8", "int8", "half", "tf32", "fp32", "fp64", "complex32", "complex64"};
  return kNames[static_cast<int>(math)];
}

inline const char* name_of(Pass pass) {
  constexpr const char* kNames[] = {"forward", "data", "filter", "backward", "inference"};
  return kNames[static_cast<int>(pass)];
}

}  // namespace smsp::estimates
