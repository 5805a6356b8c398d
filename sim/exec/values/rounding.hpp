// Roundings other than to nearest, made without the host's rounding mode, which is slow to change.
#pragma once

#include <bit>
#include <cmath>

#include "exec/values/formats.hpp"

namespace smsp::exec {

/// Moves a number that was rounded to nearest, and that `error` more would make exact, to where `rounding` puts it.
template <typename Bits, typename Real>
Bits directed(Real nearest, double error, Rounding rounding) {
  const auto bits = std::bit_cast<Bits>(nearest);
  if (rounding == Rounding::nearest) return bits;
  const Bits negative = bits >> (8 * sizeof(Bits) - 1);
  const Bits outward = (negative & Bits{rounding == Rounding::down}) | (~negative & Bits{rounding == Rounding::up});
  const double outward_error = error * std::copysign(1.0, nearest);
  return bits + (outward & Bits{outward_error > 0}) - (~outward & Bits{outward_error < 0});
}

inline Word round_to_single(double value, Rounding rounding) {
  const auto nearest = static_cast<float>(value);
  return directed<Word>(nearest, value - nearest, rounding);
}

/// Where the sum is inexact, the neighbour whose last bit is set, so that it can be rounded again.
template <typename Real, typename Bits>
Real sum_rounded_to_odd(Real a, Real b) {
  const Real sum = a + b;
  const Real from_b = sum - a;
  const Real outward_error = ((a - (sum - from_b)) + (b - from_b)) * std::copysign(Real{1}, sum);
  const Bits bits = std::bit_cast<Bits>(sum) - (outward_error < 0 ? 1 : 0);
  return std::bit_cast<Real>(bits | (std::abs(outward_error) > 0 ? 1 : 0));
}

}  // namespace smsp::exec
