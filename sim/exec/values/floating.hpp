// What the instructions on floating-point numbers share.
#pragma once

#include <cfenv>

#include "exec/values/decoder.hpp"
#include "exec/values/formats.hpp"
#include "exec/values/modes.hpp"

namespace smsp::exec {

// Modes. The bits above these are each instruction's own.
inline constexpr Word kRounding = 0x3;
inline constexpr Word kFlush = 0x4;
inline constexpr Word kSaturate = 0x8;
inline constexpr Word kRelu = 0x10;

inline Word floating_mode(const Decoder& d) {
  return d.bit_if("RM", 1) | d.bit_if("FLOOR", 1) | d.bit_if("RP", 2) | d.bit_if("CEIL", 2) | d.bit_if("RZ", 3) |
         d.bit_if("TRUNC", 3) | d.bit_if("FTZ", kFlush) | d.bit_if("SAT", kSaturate) | d.bit_if("RELU", kRelu);
}

constexpr Rounding rounding_of(Lane in) { return static_cast<Rounding>(in.mode & kRounding); }

/// Where FP64 is involved, an operand's signs leave a NaN as it is. So they are a detail of the mode.
inline Word take_sign_detail(Decoder& d) {
  const Signs signs = d.take_signs();
  return Word{signs.negated} | Word{signs.absolute} << 1;
}
constexpr Word with_signs(Word bits, Word detail) { return (bits & ~(detail >> 1 << 31)) ^ detail << 31; }

/// .SAT makes a NaN zero, and .RELU keeps it.
inline float clamped(float value, Lane in) {
  constexpr Word kOne = 0x3f800000;
  const auto bits = std::bit_cast<Word>(value);
  const auto positive = static_cast<Word>(std::max(as_signed(bits), 0));
  const Word saturated = choose(is_nan(bits), 0, std::min(positive, kOne));
  return to_single(choose(in.has(kSaturate), saturated,
                          blend(all_or_none(in.has(kRelu)) & ~all_or_none(is_nan(bits)), positive, bits)));
}

/// The lesser or the greater of two floats that stand at the top of a word, where -0 lies below 0. Of a NaN and a
/// number it is the number, unless NaNs propagate.
constexpr Word extreme_real(Word a, Word b, Word infinity, bool least, bool nan_propagates) {
  const auto rank = [](Word bits) { return as_signed(bits ^ static_cast<Word>(as_signed(bits) >> 31) >> 1); };
  const auto nan = [&](Word bits) { return all_or_none(as_signed(bits & ~kSingleSign) > as_signed(infinity)); };
  const Word takes_a = nan(b) | (~nan(a) & (all_or_none(rank(a) > rank(b)) ^ all_or_none(least)));
  const Word gives_nan = blend(all_or_none(nan_propagates), nan(a) | nan(b), nan(a) & nan(b));
  return blend(gives_nan, kCanonicalNan, blend(takes_a, a, b));
}

/// .XORSIGN compares sizes, and signs the result as a product would be.
constexpr Word extreme_size(Word a, Word b, Word infinity, bool least, bool nan_propagates) {
  return extreme_real(a & ~kSingleSign, b & ~kSingleSign, infinity, least, nan_propagates) |
         ((a ^ b) & kSingleSign & all_or_none(extreme_real(a, b, infinity, least, nan_propagates) != kCanonicalNan));
}

/// Nearly all floating-point data is unknown when a launch is timed. Arithmetic on its stand-ins would be slow and mean
/// nothing, so one of them stands in for the result too.
template <auto Compute, int Sources, int Conditions>
void run_if_known(const Action& action, Registers& registers, LaneMask active) {
  for (int index = 0; index < Sources; ++index) {
    const Slot slot = action.sources[index].slot;
    if ((registers.known(slot) & active) != 0 || registers.uniform(slot)) continue;
    const LaneWords stand_ins = registers.lanes(slot);
    registers.write(action.results[0], stand_ins, 0, active);
    if (action.results[1] != kSink) registers.write(action.results[1], stand_ins, 0, active);
    return;
  }
  lanewise<Compute, Sources, Conditions>(action, registers, active);
}

template <auto Compute, int Sources, int Conditions>
inline constexpr Action::Run compute_if_known = {run_if_known<Compute, Sources, Conditions>,
                                                 &kLaneKernel<Compute, Sources, Conditions>};

/// Where some modes are named as common, the others are rare.
template <auto Compute, int Sources, int Conditions, Word... Common>
constexpr Action::Run run_in_any_mode() {
  if constexpr (sizeof...(Common) == 0) {
    return compute_if_known<Compute, Sources, Conditions>;
  } else {
    return compute_if_known<rarely<Compute>, Sources, Conditions>;
  }
}

template <auto Compute, int Sources, int Conditions, Word... Common>
void emit_floating(Decoder& d, Action action) {
  action.mode |= floating_mode(d);
  action.kind = Action::Kind::floating;
  action.run = run_in_any_mode<Compute, Sources, Conditions, Common...>();
  const Word mode = action.mode & ~kDetails;
  ((action.run = mode == Common ? compute_if_known<in_mode<Compute, Common>, Sources, Conditions> : action.run), ...);
  d.emit(action);
}

template <Action::Function Run>
void with_host_rounding(const Action& action, Registers& registers, LaneMask active) {
  constexpr std::array<int, 4> kRoundings = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
  // Through a volatile pointer, so that no arithmetic is moved out from between the two calls.
  const volatile Action::Function run = Run;
  std::fesetround(kRoundings[action.mode & kRounding]);
  run(action, registers, active);
  std::fesetround(FE_TONEAREST);
}

/// For a function that rounds once, and leaves that to the host.
template <auto Compute, int Sources, Word... Common>
void emit_arithmetic(Decoder& d, Action action) {
  emit_floating<Compute, Sources, 0, Common...>(d, action);
  if ((floating_mode(d) & kRounding) != 0)
    d.actions.back().run = with_host_rounding<run_in_any_mode<Compute, Sources, 0, Common...>().function>;
}

}  // namespace smsp::exec
