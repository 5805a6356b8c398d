#include "timing/estimates/estimate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "support/error.hpp"
#include "timing/estimates/blas.hpp"
#include "timing/estimates/networks.hpp"

namespace smsp::estimates {
namespace {

std::string words_for(const Gemm& gemm) {
  return fmt::format("{} {}{} {}x{}x{}{}", name_of(gemm.math), gemm.transposes_a ? 'T' : 'N',
                     gemm.transposes_b ? 'T' : 'N', gemm.m, gemm.n, gemm.k,
                     gemm.batch > 1 ? fmt::format(", {} times", gemm.batch) : "");
}

std::string words_for(const Sweep& sweep) {
  return fmt::format("{} elements of {} bytes", sweep.elements, sweep.element_bytes);
}

std::string words_for(const Convolution& shape) {
  return fmt::format("{} {}x{}x{} to {}x{}, {} taps", name_of(shape.math), shape.images, shape.input_channels,
                     shape.input_pixels, shape.output_channels, shape.output_pixels, shape.taps);
}

std::string words_for(const BatchNorm& shape) {
  return fmt::format("{}x{}x{} elements of {} bytes", shape.images, shape.channels, shape.pixels, shape.element_bytes);
}

std::string words_for(const Attention& shape) {
  return fmt::format("{} heads of {}, {}x{}{}", shape.heads, shape.head_size, shape.queries, shape.keys,
                     shape.is_causal ? ", causal" : "");
}

/// All are positive, and their product fits in 64 bits.
bool are_sizes(std::initializer_list<std::int64_t> numbers) {
  double product = 1;
  for (const std::int64_t number : numbers) product *= static_cast<double>(number);
  return std::min(numbers) > 0 && product < 0x1p62;
}

bool is_possible(const Gemm& gemm) {
  return gemm.k >= 0 && are_sizes({gemm.m, gemm.n, std::max<std::int64_t>(gemm.k, 1), gemm.batch, gemm.result_bytes});
}
bool is_possible(const Sweep& sweep) { return are_sizes({sweep.elements, sweep.element_bytes}); }
bool is_possible(const Convolution& shape) {
  return are_sizes({shape.images, shape.input_channels, shape.input_pixels, shape.groups, shape.strides}) &&
         are_sizes({shape.output_channels, shape.output_pixels, shape.taps, bytes_of(shape.math)});
}
bool is_possible(const BatchNorm& shape) {
  return are_sizes({shape.images, shape.channels, shape.pixels, shape.element_bytes});
}
bool is_possible(const Attention& shape) {
  return are_sizes({shape.heads, shape.queries, shape.keys, shape.head_size});
}

}  // namespace

Estimate back_to_back(const Shape& shape, const Arch& arch) {
  if (!std::visit([](const auto& each) { return is_possible(each); }, shape))
    throw InputError("no library's call has the shape " + describe(shape));
  return std::visit([&](const auto& each) { return estimate_of(each, arch); }, shape);
}

double duration_microseconds(const Shape& shape, const Arch& arch) {
  const double whole = back_to_back(shape, arch).microseconds;
  return std::max(whole - arch.host.stream_gap, whole / 2);
}

std::string describe(const Shape& shape) {
  return std::visit([](const auto& each) { return words_for(each); }, shape);
}

}  // namespace smsp::estimates
