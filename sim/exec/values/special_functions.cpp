// MUFU. The card interpolates in tables that are not published. These results are within two units in the last place of
// the true ones, which is inside the documented error, and are the same on every host.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "exec/values/floating.hpp"

namespace smsp::exec {
namespace {

constexpr float kEndless = std::numeric_limits<float>::infinity();

template <typename Real, std::size_t Terms>
Real polynomial(const std::array<Real, Terms>& coefficients, Real x) {
  Real sum = coefficients.back();
#pragma GCC unroll 16
  for (std::size_t term = 2; term <= Terms; ++term) sum = sum * x + coefficients[Terms - term];
  return sum;
}

float reciprocal(float x) { return 1 / x; }
float square_root(float x) { return std::sqrt(x); }
float reciprocal_root(float x) { return 1 / std::sqrt(x); }

float power_of_two(float x) {
  static constexpr auto kSeries = [] {
    std::array<float, 8> series{};
    double term = 1;
    for (std::size_t n = 0; n < series.size(); term *= std::numbers::ln2 / static_cast<double>(++n)) {
      series[n] = static_cast<float>(term);
    }
    return series;
  }();
  const float bounded = std::min(129.0F, std::max(-127.0F, x));
  const float whole = std::nearbyint(bounded);
  const Word exponent = static_cast<Word>(static_cast<std::int32_t>(whole)) << 23;
  const Word bits = std::bit_cast<Word>(polynomial(kSeries, bounded - whole)) + exponent;
  return to_single(choose(std::isnan(x), kCanonicalNan, choose(x < -126, 0, choose(x >= 128, kSingleInfinity, bits))));
}

/// The series of atanh((m - 1) / (m + 1)), with m between the roots of 1/2 and of 2.
float binary_logarithm(float x) {
  static constexpr auto kSeries = [] {
    std::array<double, 6> series{};
    for (std::size_t n = 0; n < series.size(); ++n)
      series[n] = 2 * std::numbers::log2e / static_cast<double>(2 * n + 1);
    return series;
  }();
  const auto bits = std::bit_cast<Word>(x);
  const std::int32_t exponent = as_signed(bits - std::bit_cast<Word>(std::numbers::sqrt2_v<float> / 2)) >> 23;
  const double m = to_single(bits - (static_cast<Word>(exponent) << 23));
  const double s = (m - 1) / (m + 1);
  const auto logarithm = std::bit_cast<Word>(static_cast<float>(exponent + s * polynomial(kSeries, s * s)));
  const Word otherwise = choose(x == 0, kSingleSign | kSingleInfinity, kCanonicalNan);
  return to_single(choose(x == kEndless, kSingleInfinity, choose(x > 0, logarithm, otherwise)));
}

/// For an angle of at most a quarter of a turn.
float sine_near_zero(double turns) {
  static constexpr auto kSeries = [] {
    constexpr double kTurn = 2 * std::numbers::pi;
    std::array<double, 7> series{kTurn};
    for (std::size_t n = 1; n < series.size(); ++n) {
      series[n] = -series[n - 1] * kTurn * kTurn / static_cast<double>(2 * n * (2 * n + 1));
    }
    return series;
  }();
  return static_cast<float>(turns * polynomial(kSeries, turns * turns));
}
float sine(float turns) {
  const float part = std::abs(turns) - std::nearbyint(std::abs(turns));
  return sine_near_zero(std::copysign(std::min(std::abs(part), 0.5F - std::abs(part)), part) *
                        std::copysign(1.0F, turns));
}
float cosine(float turns) { return sine_near_zero(0.25 - std::abs(turns - std::nearbyint(turns))); }

float hyperbolic_tangent(float x) {
  static constexpr std::array<float, 7> kSeries = {
      1, -1.0F / 3, 2.0F / 15, -17.0F / 315, 62.0F / 2835, -1382.0F / 155925, 21844.0F / 6081075};
  const float far = 1 - 2 / (power_of_two(2 * std::numbers::log2e_v<float> * std::abs(x)) + 1);
  return to_single(choose(std::abs(x) < 0.5F, std::bit_cast<Word>(x * polynomial(kSeries, x * x)),
                          std::bit_cast<Word>(std::copysign(far, x))));
}

/// All but TANH flush denormals.
template <auto Function>
Word special_single(Lane in) {
  constexpr bool kFlushes = Function != hyperbolic_tangent;
  return from_single(Function(to_single(in.a, kFlushes)), kFlushes);
}

template <auto Function, const FloatFormat& Format>
Word special_half(Lane in) {
  const float x = Format.decode(in.a >> 16 * (detail_of(in.mode, 0) & 1));
  return Format.encode(to_single(special_single<Function>({.a = std::bit_cast<Word>(x)})));
}

/// RCP64H and RSQ64H take and give the high word of a double.
template <bool OfRoot>
Word special_double(Lane in) {
  const auto flush = [](Word high) { return choose((high & 0x7ff00000) == 0, high & kSingleSign, high); };
  const double x = to_double(0, flush(in.a));
  const Word high = high_word(std::bit_cast<Wide>(1 / (OfRoot ? std::sqrt(x) : x)));
  return choose((high & ~kSingleSign) > 0x7ff00000, kCanonicalNan, flush(high));
}

template <auto Function>
void decode_special_single(Decoder& d) {
  if (d.instruction.modifiers.size() > 1 || !d.instruction.operands.back().modifiers.empty()) d.refuse();
  emit_floating<special_single<Function>, 1, 0>(d, {.results = {d.result(), kSink}, .sources = {d.single()}});
}

template <auto Function>
void decode_special_single_or_half(Decoder& d) {
  if (!d.has("F16") && !d.has("BF16")) return decode_special_single<Function>(d);
  const Slot result = d.result();
  const Halves halves = d.half(d.has("BF16") ? kBf16 : kFp16);
  const Action action{.results = {result, kSink}, .mode = as_detail(halves.order, 0), .sources = {halves.source}};
  if (d.has("BF16")) return emit_floating<special_half<Function, kBf16>, 1, 0>(d, action);
  emit_floating<special_half<Function, kFp16>, 1, 0>(d, action);
}

template <bool OfRoot>
void decode_special_double(Decoder& d) {
  if (d.instruction.modifiers.size() > 1) d.refuse();
  const Slot result = d.result();
  const bool immediate = d.peek().kind != OperandKind::reg && d.peek().kind != OperandKind::constant;
  emit_floating<special_double<OfRoot>, 1, 0>(
      d, {.results = {result, kSink}, .sources = {immediate ? d.double_pair()[1] : d.single()}});
}

void decode_special_function(Decoder& d) {
  if (d.instruction.operands.empty()) return d.refuse();
  if (d.has("RCP")) return decode_special_single<reciprocal>(d);
  if (d.has("RSQ")) return decode_special_single<reciprocal_root>(d);
  if (d.has("SQRT")) return decode_special_single<square_root>(d);
  if (d.has("LG2")) return decode_special_single<binary_logarithm>(d);
  if (d.has("SIN")) return decode_special_single<sine>(d);
  if (d.has("COS")) return decode_special_single<cosine>(d);
  if (d.has("EX2")) return decode_special_single_or_half<power_of_two>(d);
  if (d.has("TANH")) return decode_special_single_or_half<hyperbolic_tangent>(d);
  if (d.has("RCP64H")) return decode_special_double<false>(d);
  if (d.has("RSQ64H")) return decode_special_double<true>(d);
  d.refuse();
}

}  // namespace

std::span<const Semantics> special_function_semantics() {
  static constexpr auto kTable = std::to_array<Semantics>({
      {"MUFU", decode_special_function, "RCP RSQ SQRT LG2 SIN COS EX2 TANH RCP64H RSQ64H F16 BF16", "H0 H1"},
  });
  return kTable;
}

}  // namespace smsp::exec
