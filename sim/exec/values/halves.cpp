// Arithmetic in FP16 and BF16. A source's detail says which of its halves goes to the low result, and which to the
// high.
#include <algorithm>
#include <cmath>

#include "exec/values/floating.hpp"
#include "exec/values/rounding.hpp"

namespace smsp::exec {
namespace {

constexpr Word kBrainFloat = 0x20;
constexpr Word kHalvesPropagateNan = 0x40;
constexpr Word kHalvesXorSign = 0x80;
constexpr Word kOutOfBounds = 0x100;
constexpr Word kSomeSingles = 0x200;

/// What TMA fills in past a tensor's end.
constexpr Word kOutOfBoundsNan = 0x7ff7;

/// The operands of one result. Only FP16 has .FTZ.
Lane operands_of_half(Lane in, int half) {
  const auto pick = [&](Word word, int source) {
    const Word order = detail_of(in.mode, source);
    const Word bits = in.has(kSomeSingles) && order == Halves::kOneSingle ? half_of_single(word)
                                                                          : word >> 16 * (order >> half & 1) & 0xffff;
    return bits & ~(all_or_none(in.has(kFlush)) & all_or_none((bits & 0x7c00) == 0) & 0x7fff);
  };
  return {.a = pick(in.a, 0), .b = pick(in.b, 1), .c = pick(in.c, 2), .p = in.p, .mode = in.mode};
}

template <auto Compute>
Word on_both_halves(Lane in) {
  return Compute(operands_of_half(in, 1)) << 16 | Compute(operands_of_half(in, 0));
}

float half_value(Word bits, Lane in) { return in.has(kBrainFloat) ? kBf16.decode(bits) : kFp16.decode(bits); }

/// .FTZ flushes what is denormal when it has been rounded to all 11 digits.
Word half_result(float value, Lane in) {
  const Word tiny = all_or_none(in.has(kFlush)) & all_or_none(std::abs(value) < 0x1.ffep-15F);
  const float kept = clamped(value, in);
  return in.has(kBrainFloat) ? kBf16.encode(kept) : kFp16.encode(kept) & ~(tiny & 0x7fff);
}

// FP32 has more than twice their digits, so a sum or a product that is rounded to it first comes out the same.
Word add_half(Lane in) { return half_result(half_value(in.a, in) + half_value(in.b, in), in); }
Word multiply_half(Lane in) { return half_result(half_value(in.a, in) * half_value(in.b, in), in); }

Word fuse_half(Lane in) {
  const float a = half_value(in.a, in);
  const float b = half_value(in.b, in);
  const float c = half_value(in.c, in);
  const float sum = in.has(kBrainFloat) ? rounded_to_odd(sum_rounded_to_odd<double, Wide>(double{a} * b, c))
                                        : sum_rounded_to_odd<float, Word>(a * b, c);
  const Word outside =
      all_or_none((in.a & 0x7fff) == kOutOfBoundsNan) | all_or_none((in.b & 0x7fff) == kOutOfBoundsNan);
  return half_result(sum, in) & ~(outside & all_or_none(in.has(kOutOfBounds)));
}

Word extreme_half(Lane in) {
  const Word infinity = in.has(kBrainFloat) ? 0x7f800000 : 0x7c000000;
  return choose(in.has(kHalvesXorSign),
                extreme_size(in.a << 16, in.b << 16, infinity, in.p, in.has(kHalvesPropagateNan)),
                extreme_real(in.a << 16, in.b << 16, infinity, in.p, in.has(kHalvesPropagateNan))) >>
         16;
}
Word extreme_of_three_halves(Lane in) {
  return extreme_half({.a = extreme_half(in), .b = in.c, .p = in.p, .mode = in.mode});
}

Action read_halves(Decoder& d, int sources) {
  Action action{.results = {d.result(), kSink},
                .mode = d.bit_if("BF16_V2", kBrainFloat) | d.bit_if("NAN", kHalvesPropagateNan) |
                        d.bit_if("XORSIGN", kHalvesXorSign) | d.bit_if("OOB", kOutOfBounds)};
  if (d.has("BF16_V2") && d.has("FTZ")) d.refuse();
  for (int index = 0; index < sources; ++index) {
    if (d.has("XORSIGN") && d.take_signs().negated) d.refuse();
    const Halves halves = d.halves();
    action.sources[index] = halves.source;
    action.mode |= as_detail(halves.order, index) | (halves.order == Halves::kOneSingle ? kSomeSingles : 0);
  }
  return action;
}

template <auto Compute>
Word widen_low_half(Lane in) {
  return from_single(kFp16.decode(Compute(operands_of_half(in, 0))));
}
Word widen_half(Lane in) { return from_single(kFp16.decode(in.b >> 16 * (detail_of(in.mode, 1) & 1))); }

/// .F32 converts the low result to a float. The compiler converts any half in that way, by adding -0 to it.
template <auto Compute, int Sources>
void emit_widened(Decoder& d, const Action& action) {
  if (d.has("BF16_V2")) d.refuse();
  const bool only_converts = d.instruction.opcode == "HADD2" && action.sources[0].slot == kZero &&
                             action.sources[0].apply(0) == 0x80008000 &&
                             ((action.mode | floating_mode(d)) & ~kDetails) == 0;
  if (only_converts) return emit_floating<widen_half, 2, 0>(d, action);
  emit_floating<rarely<widen_low_half<Compute>>, Sources, 0>(d, action);
}

template <auto Compute, int Sources, Word... AlsoCommon>
void decode_halves(Decoder& d) {
  const Action action = read_halves(d, Sources);
  if (d.has("F32")) return emit_widened<Compute, Sources>(d, action);
  if (std::ranges::any_of(action.sources, [](const Source& source) { return source.slot != kZero; })) {
    return emit_floating<on_both_halves<Compute>, Sources, 0, 0, kBrainFloat, AlsoCommon...>(d, action);
  }
  // The compiler uses this form to load a constant.
  const auto value = [&](int index) { return action.sources[index].apply(0); };
  const Lane in{.a = value(0), .b = value(1), .c = value(2), .mode = action.mode | floating_mode(d)};
  d.emit(move(action.results[0], Source::immediate(on_both_halves<Compute>(in))));
}

template <auto Compute, int Sources>
void decode_extreme_halves(Decoder& d) {
  Action action = read_halves(d, Sources);
  action.conditions[0] = d.condition();
  emit_floating<on_both_halves<Compute>, Sources, 1, 0, kBrainFloat>(d, action);
}

/// FHFMA and FHADD add to a float, in c.
Word fuse_into_single(Lane in) {
  const Lane low = operands_of_half(in, 0);
  return from_single(clamped(std::fma(half_value(low.a, in), half_value(low.b, in), to_single(in.c)), in));
}

template <int Factors>
void decode_mixed_precision(Decoder& d) {
  const FloatFormat& format = d.has("BF16") ? kBf16 : kFp16;
  Action action{.results = {d.result(), kSink}, .mode = d.bit_if("BF16", kBrainFloat)};
  for (int index = 0; index < 2; ++index) {
    const Halves factor = index < Factors ? d.half(format) : Halves{Source::immediate(format.encode(1))};
    action.sources[index] = factor.source;
    action.mode |= as_detail(factor.order, index);
  }
  action.sources[2] = d.single();
  emit_arithmetic<fuse_into_single, 3, 0, kBrainFloat>(d, action);
}

}  // namespace

std::span<const Semantics> half_semantics() {
  static constexpr auto kTable = std::to_array<Semantics>({
      {"HADD2", decode_halves<add_half, 2>, "BF16_V2 FTZ SAT F32", kHalfSelectors},
      {"HMUL2", decode_halves<multiply_half, 2>, "BF16_V2 FTZ SAT F32", kHalfSelectors},
      {"HFMA2", decode_halves<fuse_half, 3, kRelu, kBrainFloat | kRelu>, "BF16_V2 FTZ SAT F32 RELU OOB MMA",
       kHalfSelectors},
      {"HMNMX2", decode_extreme_halves<extreme_half, 2>, "BF16_V2 FTZ NAN XORSIGN", kHalfSelectors},
      {"VHMNMX", decode_extreme_halves<extreme_of_three_halves, 3>, "BF16_V2 FTZ NAN", kHalfSelectors},
      {"FHADD", decode_mixed_precision<1>, "BF16 RM RP RZ SAT", "H0 H1"},
      {"FHFMA", decode_mixed_precision<2>, "BF16 RM RP RZ SAT", "H0 H1"},
  });
  return kTable;
}

}  // namespace smsp::exec
