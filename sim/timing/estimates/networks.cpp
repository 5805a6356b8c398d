#include "timing/estimates/networks.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>

#include "timing/estimates/family.hpp"

namespace smsp::estimates {
namespace {

double real(std::int64_t number) { return static_cast<double>(number); }

struct ConvolutionBytes {
  explicit ConvolutionBytes(const Convolution& shape)
      : element(bytes_of(shape.math)),
        inputs(real(shape.images) * real(shape.input_pixels) * real(shape.input_channels) * element),
        outputs(real(shape.images) * real(shape.output_pixels) * real(shape.output_channels) * element),
        filters(real(shape.output_channels) * real(shape.input_channels) / real(shape.groups) * real(shape.taps) *
                element) {}

  double element;
  double inputs;
  double outputs;
  double filters;
};

/// Most kernels want the channels last, so other images are transposed before and after them.
double transposing(const Convolution& shape, const Family& family) {
  const ConvolutionBytes bytes(shape);
  const double images = 2 * (bytes.inputs + bytes.outputs);
  return family.cycles_of("transpose_nanoseconds") +
         family.memory(images + (shape.taps > 1 ? 2 * bytes.filters : 0), images) * family.factor("transpose_percent");
}

/// With few channels in a group, a kernel does its multiply-adds one by one.
Estimate grouped_estimate(const Convolution& shape, const Arch& arch) {
  const std::string kind = shape.groups == shape.input_channels ? "depthwise_" : "grouped_";
  const Family family(arch, "convolution." + kind + name_of(shape.pass));
  const ConvolutionBytes bytes(shape);
  const double multiply_adds = bytes.filters / bytes.element * real(shape.images) * real(shape.output_pixels);
  const double work =
      multiply_adds / arch.sms * family.number("microcycles") / 1e6 *
      family.factor("strided_percent", shape.strides > 1) * family.factor("two_groups_percent", shape.groups == 2) *
      family.factor("wide_window_percent", shape.taps > 9) * family.factor("fp32_percent", bytes.element > 2) *
      family.factor("wide_fp32_percent", shape.taps > 25 && bytes.element > 2);
  const double images = bytes.inputs + bytes.outputs;
  return family.estimate(overlapped(work, family.memory(images, images)) +
                         (bytes.element > 2 ? family.cycles_of("fp32_nanoseconds") : 0) +
                         (shape.has_channels_last ? 0 : transposing(shape, family)));
}

/// The GEMM that a pass comes to. One that keeps its `planes` as they lie is a GEMM for each image.
Product implicit_gemm(const Convolution& shape, bool keeps_planes, bool has_few_channels) {
  const double bytes = bytes_of(shape.math);
  const double groups = real(shape.groups);
  const double inputs = real(shape.input_channels) / groups;
  const double outputs = real(shape.output_channels) / groups;
  const double taps = real(shape.taps);
  const double together = keeps_planes ? 1 : real(shape.images);
  const double batch = groups * real(shape.images) / together;
  // A kernel takes the channels in steps of so many.
  const double step = (has_few_channels ? 16 : 64) / bytes;
  if (shape.pass == Pass::forward)
    return {shape.math, together * real(shape.output_pixels), outputs, rounded_up(inputs, step) * taps, batch};
  if (shape.pass == Pass::data) {
    return {shape.math, together * real(shape.input_pixels), inputs,
            rounded_up(outputs, 64 / bytes) * taps / real(shape.strides), batch};
  }
  return {shape.math, outputs, rounded_up(inputs, has_few_channels ? step : 64) * taps,
          real(shape.images) * real(shape.output_pixels), groups};
}

/// The newest kernels take the channels that they sum over in whole lines of 128 bytes.
bool is_ragged(const Convolution& shape) {
  return (shape.pass == Pass::data ? shape.output_channels : shape.input_channels) % (128 / bytes_of(shape.math)) != 0;
}

/// Of the multiplications, for shapes that get other kernels than most.
double slowness_of(const Convolution& shape, const Family& family) {
  const bool suits_winograd = shape.taps == 9 && shape.strides == 1 && !shape.has_channels_last;
  return family.factor("ragged_math_percent", is_ragged(shape)) *
         family.factor("narrow_percent", std::min(shape.input_channels, shape.output_channels) < 32) *
         family.factor("deep_percent", shape.input_channels >= 512) *
         family.factor("plain_fp32_percent", shape.math == Math::fp32 || shape.math == Math::fp64) *
         family.factor("bf16_percent", shape.is_bf16) * family.factor("wide_window_percent", shape.taps > 9) *
         family.factor("patches_percent", shape.taps == shape.strides) *
         family.factor("channels_last_percent", shape.has_channels_last) *
         family.factor("winograd_percent", suits_winograd);
}

}  // namespace

Estimate estimate_of(const Convolution& shape, const Arch& arch) {
  constexpr std::int64_t kMostChannelsOfSmallGroup = 32;
  if (shape.groups > 1 && shape.input_channels <= kMostChannelsOfSmallGroup * shape.groups)
    return grouped_estimate(shape, arch);

  const bool has_few_channels = shape.input_channels <= 4;
  const std::string kind = has_few_channels ? "first" : name_of(shape.math == Math::fp64 ? Math::fp32 : shape.math);
  const Family family(arch, "convolution." + kind + "_" + name_of(shape.pass));
  const ConvolutionBytes bytes(shape);
  const bool is_gemm = shape.taps == 1 && shape.strides == 1;
  const bool keeps_planes = is_gemm && !shape.has_channels_last;
  const bool is_unaligned = keeps_planes && std::fmod(real(shape.output_pixels) * bytes.element, 16) != 0;

  Product product = implicit_gemm(shape, keeps_planes, has_few_channels);
  if (has_few_channels && shape.math != Math::half) product.math = Math::tf32;
  product.slowness = slowness_of(shape, family);
  product.result_bytes = bytes.element;
  product.operand_bytes =
      bytes.element * family.factor("window_percent", shape.taps > 1) *
      family.factor("strided_percent", shape.strides > 1) * family.factor("ragged_percent", is_ragged(shape)) *
      family.factor("planes_percent", keeps_planes) * family.factor("unaligned_percent", is_unaligned) *
      family.factor("odd_percent", is_unaligned && shape.output_pixels % 2 == 1) *
      family.factor("fp32_percent", bytes.element > 2);
  const double skipped = shape.taps == 1 && shape.pass != Pass::data ? real(shape.strides) : 1;
  const double moved = bytes.inputs / skipped + bytes.outputs + bytes.filters;
  // wgmma needs 64 rows.
  constexpr std::array kSides = {32, 64, 128, 256};
  double cycles = std::hypot(family.tiled(product, std::span(kSides).subspan(shape.math >= Math::fp32 ? 0 : 1), kSides),
                             family.memory(moved, moved) * family.factor("gaps_percent", shape.strides > 1));
  if (keeps_planes) cycles += family.cycles_of("planes_nanoseconds");
  if (!is_gemm) cycles += family.cycles_of(shape.taps > 1 ? "window_nanoseconds" : "strided_nanoseconds");
  if (!is_gemm && !shape.has_channels_last)
    cycles += transposing(shape, family) * family.factor("one_tap_percent", shape.taps == 1);
  return family.estimate(cycles);
}

Estimate estimate_of(const BatchNorm& shape, const Arch& arch) {
  const Family family(arch,
                      std::string("batch_norm.") + (shape.has_channels_last ? "nhwc_" : "nchw_") + name_of(shape.pass));
  const double channels = real(shape.channels);
  const double elements = real(shape.images) * channels * real(shape.pixels);
  const double written = elements * shape.element_bytes;
  const double read = shape.pass == Pass::backward ? 2 * written : written;
  const double row = shape.has_channels_last ? channels : real(shape.pixels);
  double element = family.number("millicycles") / 1000 * (1 + family.number("row_elements") / row) *
                   family.factor("fp32_percent", shape.element_bytes > 2);

  if (shape.pass == Pass::inference) {
    // Only so many blocks share an image.
    const double image = std::min(elements / real(shape.images), family.number("image_kilo_elements") * 1000);
    const double work = std::max(elements / arch.sms * element, image * family.number("image_millicycles") / 1000);
    return family.estimate(overlapped(work, family.memory(read + written, read + written)));
  }
  // The sums come before the results, so what an SM cannot hold meanwhile is read twice.
  const double overflow = read / (shape.has_channels_last ? arch.sms : channels) / family.number("held_bytes");
  const double reread = std::clamp(shape.has_channels_last ? 1 - 1 / overflow : overflow - 1, 0.0, 1.0);
  element *= 1 + reread * (family.factor("reread_percent") + family.misses(read) * family.factor("miss_percent"));
  double work = elements / arch.sms * element;
  if (!shape.has_channels_last) {
    // One block takes a whole channel, and a few blocks share an SM.
    const double waves = family.waves(channels);
    work = waves * (family.number("block_cycles") +
                    elements / channels * element / std::min(waves, family.factor("sharing_percent")));
  }
  return family.estimate(overlapped(work, family.memory(read * (1 + reread) + written, read + written)));
}

Estimate estimate_of(const Attention& shape, const Arch& arch) {
  constexpr double kTile = 128;
  const Family family(arch, std::string("attention.") + name_of(shape.pass));
  const bool is_forward = shape.pass == Pass::forward;
  // A block holds a tile of the queries and goes through the keys, and backward the other way round.
  const double rows = std::ceil(real(is_forward ? shape.queries : shape.keys) / kTile);
  const double columns = std::ceil(real(is_forward ? shape.keys : shape.queries) / kTile);
  const double products = is_forward ? 2 : 5;
  const double millicycles = family.number("millicycles") +
                             (shape.has_dropout ? family.number("dropout_millicycles") : 0) +
                             (shape.has_bias ? family.number("bias_millicycles") : 0);
  const double step =
      kTile * kTile * (products * rounded_up(real(shape.head_size), 64) / family.rate(Math::half) + millicycles / 1000);
  const double fixed = family.number("block_cycles");
  const double mean_columns = shape.is_causal ? (columns + 1) / 2 : columns;
  const double work =
      std::max(family.waves(real(shape.heads) * rows) * (fixed + mean_columns * step), fixed + columns * step);

  const double tensors = is_forward ? 2 : 4;  // of the queries' size, and as many of the keys'
  const double bytes = tensors * real(shape.heads) * (real(shape.queries) + real(shape.keys)) * real(shape.head_size) *
                       bytes_of(Math::half);
  const double memory = family.memory(bytes, bytes);
  // Backward, other kernels pass over the tensors before and after.
  return family.estimate(is_forward ? overlapped(work, memory) : work + memory);
}

}  // namespace smsp::estimates
