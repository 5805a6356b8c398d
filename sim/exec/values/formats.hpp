// Floating-point numbers to and from the bits that registers hold. Nothing here branches on a value, so a loop over
// lanes vectorises, and nothing depends on the host's rounding mode.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "exec/values/lanewise.hpp"

namespace smsp::exec {

inline constexpr Word kCanonicalNan = 0x7fffffff;
inline constexpr Word kSingleSign = 0x80000000;
inline constexpr Word kSingleInfinity = 0x7f800000;

/// As `holds ? yes : no`, which a compiler may turn into a branch.
constexpr Word choose(bool holds, Word yes, Word no) { return blend(all_or_none(holds), yes, no); }

/// With `flush`, a denormal becomes a zero of its sign.
constexpr Word flushed(Word bits, bool flush) {
  return bits & ~(all_or_none(flush) & all_or_none((bits & kSingleInfinity) == 0) & ~kSingleSign);
}
constexpr bool is_nan(Word single) { return as_signed(single & ~kSingleSign) > as_signed(kSingleInfinity); }

constexpr float to_single(Word bits, bool flush = false) { return std::bit_cast<float>(flushed(bits, flush)); }
constexpr Word from_single(float value, bool flush = false) {
  const auto bits = std::bit_cast<Word>(value);
  return choose(is_nan(bits), kCanonicalNan, flushed(bits, flush));
}
constexpr double to_double(Word low, Word high) { return std::bit_cast<double>(join(low, high)); }

/// Of the two floats around `value`, the one whose last bit is set. Rounding that to fewer bits gives what rounding
/// `value` would.
constexpr float rounded_to_odd(double value) {
  const auto near = static_cast<float>(value);
  const double error = (value - near) * (near < 0 ? -1.0 : 1.0);
  const bool too_large = (error < 0) & (near != 0);
  const bool inexact = (error < 0) | (error > 0);
  return std::bit_cast<float>((std::bit_cast<Word>(near) - Word{too_large}) | Word{inexact});
}

/// RN, RM, RP and RZ in the order of their encodings, then RNA.
enum class Rounding : std::uint8_t { nearest, down, up, zero, nearest_away };

/// A format that is narrower than FP32, and whose every value FP32 holds.
struct FloatFormat {
  /// What the largest bit patterns stand for.
  enum class Specials : std::uint8_t { infinities_and_nans, one_nan, none };

  int exponent_bits = 0;
  int fraction_bits = 0;
  Specials specials = Specials::infinities_and_nans;
  bool is_signed = true;
  int padding_bits = 0;  ///< below the fraction

  [[nodiscard]] constexpr int bits() const { return int{is_signed} + exponent_bits + fraction_bits + padding_bits; }

  /// Exact. Bits above the format's own are ignored.
  [[nodiscard]] constexpr float decode(Word word) const {
    const Word size = word >> padding_bits & all_ones();
    const Word sign = word >> padding_bits << (31 - exponent_bits - fraction_bits) & (is_signed ? kSingleSign : 0);
    Word single = (size << (23 - fraction_bits)) + ((least_exponent() - 1) << 23);
    if (exponent_bits < 8) {
      const auto step = std::bit_cast<float>((least_exponent() - fraction_bits) << 23);
      const auto denormal = std::bit_cast<Word>(static_cast<float>(as_signed(size)) * step);
      single = choose(size >> fraction_bits == 0, denormal, single);
      single |= all_or_none(as_signed(size) > as_signed(largest())) & kSingleInfinity;
    } else if (fraction_bits == 0) {
      single = choose(size == 0, kLeastPower, choose(size == all_ones(), kCanonicalNan, single));
    }
    return std::bit_cast<float>(single | sign);
  }

  /// With `finite`, which is PTX's .satfinite, what lies past the range becomes the largest number. A NaN becomes all
  /// ones without the sign: the canonical NaN, or the largest number of a format that has no NaN.
  template <typename Real>
  [[nodiscard]] constexpr Word encode(Real value, Rounding rounding = Rounding::nearest, bool finite = false) const {
    Word single = 0;
    if constexpr (std::is_same_v<Real, float>) {
      single = std::bit_cast<Word>(value);
    } else {
      single = std::bit_cast<Word>(rounded_to_odd(value));
    }
    const Word size = single & ~kSingleSign;
    const Word negative = all_or_none(is_signed && as_signed(single) < 0);
    const Word nearest = all_or_none(rounding == Rounding::nearest || rounding == Rounding::nearest_away);
    const Word outward =
        blend(negative, all_or_none(rounding == Rounding::down), all_or_none(rounding == Rounding::up));

    // A result that is denormal loses more digits, the smaller it is.
    const std::int32_t exponent = std::clamp(as_signed(size >> 23), 1, as_signed(least_exponent()));
    const Word digits = size - (static_cast<Word>(exponent - 1) << 23);
    const int lost = std::min(23 - fraction_bits + as_signed(least_exponent()) - exponent, 31);
    const Word below = ~(~Word{0} << lost);
    const Word tie_breaker = (digits >> lost | Word{rounding == Rounding::nearest_away}) & 1;
    Word result = (digits + blend(nearest, (below >> 1) + tie_breaker, below & outward)) >> lost;
    if (fraction_bits == 0) result &= all_or_none(size > kLeastPower);

    const Word overflows = (nearest | outward | all_or_none(size == kSingleInfinity)) & all_or_none(!finite);
    const Word most = largest() + (overflows & Word{specials != Specials::none});
    result = static_cast<Word>(std::min(as_signed(result), as_signed(most)));
    return choose(is_nan(single), all_ones(), result | (negative & (all_ones() + 1))) << padding_bits;
  }

 private:
  static constexpr Word kLeastPower = 0x00400000;  ///< 2^-127: a format with no fraction has this in place of zero

  [[nodiscard]] constexpr Word all_ones() const { return (Word{1} << (exponent_bits + fraction_bits)) - 1; }
  [[nodiscard]] constexpr Word largest() const {
    return all_ones() -
           (specials == Specials::infinities_and_nans ? Word{1} << fraction_bits : Word{specials == Specials::one_nan});
  }
  /// FP32's exponent field for the least normal number.
  [[nodiscard]] constexpr Word least_exponent() const { return 129 - (Word{1} << (exponent_bits - 1)); }
};

inline constexpr FloatFormat kFp16{5, 10};
inline constexpr FloatFormat kBf16{8, 7};
inline constexpr FloatFormat kTf32{.exponent_bits = 8, .fraction_bits = 10, .padding_bits = 13};
inline constexpr FloatFormat kE5m2{5, 2};
inline constexpr FloatFormat kE4m3{4, 3, FloatFormat::Specials::one_nan};
inline constexpr FloatFormat kE3m2{3, 2, FloatFormat::Specials::none};
inline constexpr FloatFormat kE2m3{2, 3, FloatFormat::Specials::none};
inline constexpr FloatFormat kE2m1{2, 1, FloatFormat::Specials::none};
inline constexpr FloatFormat kUe8m0{8, 0, FloatFormat::Specials::one_nan, false};
inline constexpr FloatFormat kUe4m3{4, 3, FloatFormat::Specials::one_nan, false};

/// What an instruction on halves makes of an operand with .F32.
constexpr Word half_of_single(Word single) { return kFp16.encode(to_single(single), Rounding::zero); }

}  // namespace smsp::exec
