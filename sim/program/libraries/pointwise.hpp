// The steps that work element by element, and the reductions.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <vector>

#include "program/libraries/array.hpp"

namespace smsp::libraries {

/// The argument of GELU's tanh is (kGeluLine + kGeluCube x²) x.
inline constexpr double kGeluLine = 0.7978845608028654;
inline constexpr double kGeluCube = 0.044715 * kGeluLine;

template <class Real>
void apply(Op op, std::int64_t length, Real* to, const std::array<const Real*, 3>& from) {
  const auto each = [&](const auto& function) {
    for (std::int64_t at = 0; at < length; ++at) to[at] = static_cast<Real>(function(from[0][at], from[1][at]));
  };
  const auto gelu_tanh = [](Real x) { return std::tanh(static_cast<Real>((kGeluLine + kGeluCube * x * x) * x)); };
  switch (op) {
    case Op::negate: return each([](Real x, Real) { return -x; });
    case Op::absolute: return each([](Real x, Real) { return std::abs(x); });
    case Op::exponential: return each([](Real x, Real) { return std::exp(x); });
    case Op::logarithm: return each([](Real x, Real) { return std::log(x); });
    case Op::root: return each([](Real x, Real) { return std::sqrt(x); });
    case Op::tanh: return each([](Real x, Real) { return std::tanh(x); });
    case Op::gelu: return each([&](Real x, Real) { return x * (1 + gelu_tanh(x)) / 2; });
    case Op::gelu_slope:
      return each([&](Real x, Real) {
        const Real tanh = gelu_tanh(x);
        return (1 + tanh + x * (1 - tanh * tanh) * (kGeluLine + 3 * kGeluCube * x * x)) / 2;
      });
    case Op::add: return each([](Real x, Real y) { return x + y; });
    case Op::subtract: return each([](Real x, Real y) { return x - y; });
    case Op::multiply: return each([](Real x, Real y) { return x * y; });
    case Op::scale: return each([](Real x, Real y) { return x == 0 ? x : x * y; });
    case Op::divide: return each([](Real x, Real y) { return x / y; });
    case Op::maximum: return each([](Real x, Real y) { return std::max(x, y); });
    case Op::minimum: return each([](Real x, Real y) { return std::min(x, y); });
    case Op::equal: return each([](Real x, Real y) { return x == y; });
    case Op::greater: return each([](Real x, Real y) { return x > y; });
    case Op::greater_or_equal: return each([](Real x, Real y) { return x >= y; });
    case Op::select:
      for (std::int64_t at = 0; at < length; ++at) to[at] = from[2][at] != 0 ? from[0][at] : from[1][at];
      return;
    default: throw std::logic_error("a step of a library's call does not work element by element");
  }
}

template <class Real>
Array<Real> pointwise(Op op, const std::vector<Array<Real>>& inputs) {
  Sizes sizes;
  for (const Array<Real>& input : inputs) {
    sizes.resize(std::max(sizes.size(), input.sizes.size()), 1);
    for (std::size_t index = 0; index < input.sizes.size(); ++index)
      sizes[index] = std::max(sizes[index], input.sizes[index]);
  }
  const auto whole = std::ranges::find(inputs, sizes, &Array<Real>::sizes);
  Array<Real> result(sizes, whole != inputs.end() ? whole->strides : packed_strides(sizes));
  std::vector<Sizes> strides = {result.strides};
  for (const Array<Real>& input : inputs) strides.push_back(input.strides_within(sizes));

  for_each_row(sizes, strides, Cores::all, [&](const Row& row) {
    std::array<std::array<Real, Row::kLongest>, 3> gathered;
    std::array<const Real*, 3> from{};
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      const Run run = row.runs[index + 1];
      from[index] = inputs[index].data() + run.start;
      if (run.stride == 1) continue;
      for (std::int64_t at = 0; at < row.length; ++at) gathered[index][at] = from[index][at * run.stride];
      from[index] = gathered[index].data();
    }
    if (inputs.size() == 1) from[1] = from[0];
    apply(op, row.length, result.data() + row.runs[0].start, from);
  });
  return result;
}

/// Sums are added up in FP64, in one order.
template <class Real>
Array<Real> reduced(Op op, const Array<Real>& input, const Sizes& sizes) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const auto totals = Array<double>::filled(sizes, op == Op::sum ? 0 : op == Op::largest ? -kInfinity : kInfinity);
  for_each_row(input.sizes, {input.strides, totals.strides_within(input.sizes)}, Cores::one, [&](const Row& row) {
    for (std::int64_t at = 0; at < row.length; ++at) {
      const double number = input.data()[row.runs[0].start + at];
      double& total = totals.data()[row.runs[1].start + at * row.runs[1].stride];
      total = op == Op::sum ? total + number : op == Op::largest ? std::max(total, number) : std::min(total, number);
    }
  });
  Array<Real> result(sizes);
  std::copy_n(totals.data(), count_of(sizes), result.data());
  return result;
}

}  // namespace smsp::libraries
