// Arithmetic in FP32 and FP64.
#include "exec/values/floating.hpp"

#include <algorithm>
#include <cmath>

#include "exec/values/rounding.hpp"

namespace smsp::exec {
namespace {

constexpr Word kSinglesPropagateNan = 0x20;
constexpr Word kSinglesXorSign = 0x40;

float single(Word bits, Lane in) { return to_single(bits, in.has(kFlush)); }

/// .FTZ flushes what is denormal when it has been rounded to all 24 digits, which `doubled` has there.
Word single_result(float value, float doubled, Lane in) {
  const Word tiny = all_or_none(in.has(kFlush)) & all_or_none(std::abs(doubled) < 0x1p-125F);
  return from_single(clamped(value, in)) & ~(tiny >> 1);
}

Word add_singles(Lane in) { return from_single(clamped(single(in.a, in) + single(in.b, in), in), in.has(kFlush)); }
Word multiply_singles(Lane in) {
  return single_result(single(in.a, in) * single(in.b, in), 2 * single(in.a, in) * single(in.b, in), in);
}
Word multiply_and_scale(Lane in) {
  const double exact = double{single(in.a, in)} * single(in.b, in) * to_single(in.c);
  return single_result(static_cast<float>(exact), static_cast<float>(2 * exact), in);
}
Word fuse_singles(Lane in) {
  const float a = single(in.a, in);
  const float b = single(in.b, in);
  const float c = single(in.c, in);
  return single_result(std::fma(a, b, c), std::fma(2 * a, b, 2 * c), in);
}

/// expf() rounds down, and __sinf() toward zero. With both signs turned, an exact zero gets the sign that it must have.
Word fuse_rounding_down(Lane in) {
  const double turned = sum_rounded_to_odd<double, Wide>(-double{to_single(in.a)} * to_single(in.b), -to_single(in.c));
  return from_single(-to_single(round_to_single(turned, Rounding::up)));
}
Word multiply_toward_zero(Lane in) {
  return from_single(to_single(round_to_single(double{to_single(in.a)} * to_single(in.b), Rounding::zero)));
}

Action read_singles(Decoder& d, int sources) {
  Action action{.results = {d.result(), kSink}};
  for (int index = 0; index < sources; ++index) action.sources[index] = d.single();
  return action;
}

void decode_add_singles(Decoder& d) { emit_arithmetic<add_singles, 2, 0, kFlush>(d, read_singles(d, 2)); }

void decode_fuse_singles(Decoder& d) {
  const Action action = read_singles(d, 3);
  if (floating_mode(d) == static_cast<Word>(Rounding::down)) return emit_floating<fuse_rounding_down, 3, 0>(d, action);
  emit_arithmetic<fuse_singles, 3, 0, kFlush, kSaturate>(d, action);
}

void decode_multiply_singles(Decoder& d) {
  static constexpr std::array<std::string_view, 7> kScales = {"D8", "D4", "D2", "M1", "M2", "M4", "M8"};
  const auto* scale = std::ranges::find_if(kScales, [&](std::string_view name) { return d.has(name); });
  Action action = read_singles(d, 2);
  if (scale == kScales.end()) {
    if (floating_mode(d) == static_cast<Word>(Rounding::zero))
      return emit_floating<multiply_toward_zero, 2, 0>(d, action);
    return emit_arithmetic<multiply_singles, 2, 0, kFlush>(d, action);
  }
  action.sources[2] = Source::immediate(from_single(std::ldexp(0.125F, static_cast<int>(scale - kScales.begin()))));
  emit_arithmetic<multiply_and_scale, 3>(d, action);
}

/// Each operand is two sources.
template <auto Compute>
Wide on_two_singles(Lane in) {
  return join(Compute({.a = in.a, .b = in.c, .c = in.e, .mode = in.mode}),
              Compute({.a = in.b, .b = in.d, .c = in.f, .mode = in.mode}));
}

/// An operand that is no pair serves for both results. .NP turns the sign for the second.
template <auto Compute, int Sources>
void decode_two_singles(Decoder& d) {
  Action action{.results = d.result_pair()};
  for (int index = 0; index < Sources; index += 2) {
    const Operand& operand = d.peek();
    Source& low = action.sources[index] = d.single();
    Source& high = action.sources[index + 1] = low;
    if (has_modifier(operand, "F32x2")) (has_modifier(operand, "LO_HI") ? low : high).slot = slot_of(operand.reg, 1);
    if (has_modifier(operand, "NP")) high.flip ^= kSingleSign;
  }
  emit_arithmetic<on_two_singles<Compute>, Sources, 0>(d, action);
}

Word extreme_single(Lane in) {
  const Word a = flushed(in.a, in.has(kFlush));
  const Word b = flushed(in.b, in.has(kFlush));
  return choose(in.has(kSinglesXorSign), extreme_size(a, b, kSingleInfinity, in.p, in.has(kSinglesPropagateNan)),
                extreme_real(a, b, kSingleInfinity, in.p, in.has(kSinglesPropagateNan)));
}
Word extreme_of_three_singles(Lane in) {
  return extreme_single({.a = extreme_single(in), .b = in.c, .p = in.p, .mode = in.mode});
}

template <auto Compute, int Sources>
void decode_extreme_single(Decoder& d) {
  Action action{.results = {d.result(), kSink},
                .mode = d.bit_if("NAN", kSinglesPropagateNan) | d.bit_if("XORSIGN", kSinglesXorSign)};
  for (int index = 0; index < Sources; ++index) {
    if (d.has("XORSIGN") && d.take_signs().negated) d.refuse();
    action.sources[index] = d.single();
  }
  action.conditions[0] = d.condition();
  emit_floating<Compute, Sources, 1, 0, kFlush>(d, action);
}

double signed_double(Word low, Word high, Word signs) { return to_double(low, with_signs(high, signs)); }

/// A NaN among the operands comes out quiet: that of b before that of c, and that of a last.
template <int Operands, typename Operation>
Wide on_doubles(Lane in, Operation operation) {
  const auto result = std::bit_cast<Wide>(operation(signed_double(in.a, in.b, detail_of(in.mode, 0)),
                                                    signed_double(in.c, in.d, detail_of(in.mode, 1)),
                                                    signed_double(in.e, in.f, detail_of(in.mode, 2))));
  // In words, of which a vector holds twice as many.
  Word low = low_word(result);
  Word high = high_word(result);
  const auto prefer_nan = [&](Word nan_low, Word nan_high, Word given_low, Word given_high) {
    const bool nan = as_signed((nan_high & ~kSingleSign) | std::min(nan_low, 1U)) > 0x7ff00000;
    low = choose(nan, given_low, low);
    high = choose(nan, given_high | 0x80000, high);
  };
  prefer_nan(low, high, 0, 0xfff00000);
  prefer_nan(in.a, in.b, in.a, in.b);
  if (Operands == 3) prefer_nan(in.e, in.f, in.e, in.f);
  prefer_nan(in.c, in.d, in.c, in.d);
  return join(low, high);
}

Wide add_doubles(Lane in) {
  return on_doubles<2>(in, [](double a, double b, double /*c*/) { return a + b; });
}
Wide multiply_doubles(Lane in) {
  return on_doubles<2>(in, [](double a, double b, double /*c*/) { return a * b; });
}
Wide fuse_doubles(Lane in) {
  return on_doubles<3>(in, [](double a, double b, double c) { return std::fma(a, b, c); });
}

template <auto Compute, int Sources>
void decode_doubles(Decoder& d) {
  Action action{.results = d.result_pair()};
  for (int index = 0; index < Sources; index += 2) {
    action.mode |= as_detail(take_sign_detail(d), index / 2);
    std::ranges::copy(d.double_pair(), action.sources.begin() + index);
  }
  emit_arithmetic<Compute, Sources>(d, action);
}

}  // namespace

std::span<const Semantics> floating_semantics() {
  constexpr std::string_view kPairs = "F32 F32x2 HI_LO LO_HI NP";
  static constexpr auto kTable = std::to_array<Semantics>({
      {"FADD", decode_add_singles, "RN RM RP RZ FTZ SAT"},
      {"FMUL", decode_multiply_singles, "RN RM RP RZ FTZ SAT D8 D4 D2 M2 M4 M8"},
      {"FFMA", decode_fuse_singles, "RN RM RP RZ FTZ SAT"},
      {"FADD2", decode_two_singles<add_singles, 4>, "RM RP RZ FTZ", kPairs},
      {"FMUL2", decode_two_singles<multiply_singles, 4>, "RM RP RZ FTZ", kPairs},
      {"FFMA2", decode_two_singles<fuse_singles, 6>, "RM RP RZ FTZ", kPairs},
      {"FMNMX", decode_extreme_single<extreme_single, 2>, "FTZ NAN XORSIGN"},
      {"FMNMX3", decode_extreme_single<extreme_of_three_singles, 3>, "FTZ NAN"},
      {"DADD", decode_doubles<add_doubles, 4>, "RN RM RP RZ"},
      {"DMUL", decode_doubles<multiply_doubles, 4>, "RN RM RP RZ"},
      {"DFMA", decode_doubles<fuse_doubles, 6>, "RN RM RP RZ"},
  });
  return kTable;
}

}  // namespace smsp::exec
