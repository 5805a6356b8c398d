// A shape as a capture stores it: {"gemm": {"math": "half", "m": 4096, ...}}.
#pragma once

#include <array>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "timing/estimates/shapes.hpp"

namespace smsp::estimates {

template <class Enum>
Enum enumerator_named(const nlohmann::json& name, Enum last) {
  for (int number = 0; number <= static_cast<int>(last); ++number) {
    if (name == name_of(static_cast<Enum>(number))) return static_cast<Enum>(number);
  }
  throw std::invalid_argument("unknown name " + name.dump());
}

inline void to_json(nlohmann::json& json, Math math) { json = name_of(math); }
inline void to_json(nlohmann::json& json, Pass pass) { json = name_of(pass); }
inline void from_json(const nlohmann::json& json, Math& math) { math = enumerator_named(json, Math::complex64); }
inline void from_json(const nlohmann::json& json, Pass& pass) { pass = enumerator_named(json, Pass::inference); }

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Gemm, math, m, n, k, batch, transposes_a, transposes_b, result_bytes, alignment,
                                   adds, has_epilogue, has_gelu)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sweep, routine, elements, element_bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Convolution, pass, math, has_channels_last, images, input_channels, output_channels,
                                   groups, input_pixels, output_pixels, taps, strides, is_bf16)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BatchNorm, pass, element_bytes, has_channels_last, images, channels, pixels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Attention, pass, heads, queries, keys, head_size, is_causal, has_dropout, has_bias)

inline nlohmann::json json_of(const Shape& shape) {
  constexpr std::array kKinds = {"gemm", "sweep", "convolution", "batch_norm", "attention"};
  return {{kKinds.at(shape.index()), std::visit([](const auto& each) { return nlohmann::json(each); }, shape)}};
}

/// Throws std::exception for anything that `json_of` does not write.
inline Shape shape_in(const nlohmann::json& json) {
  if (json.contains("gemm")) return json["gemm"].get<Gemm>();
  if (json.contains("sweep")) return json["sweep"].get<Sweep>();
  if (json.contains("convolution")) return json["convolution"].get<Convolution>();
  if (json.contains("batch_norm")) return json["batch_norm"].get<BatchNorm>();
  if (json.contains("attention")) return json["attention"].get<Attention>();
  throw std::invalid_argument("unknown kind of call");
}

}  // namespace smsp::estimates
