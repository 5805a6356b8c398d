// Arithmetic in FP32 and FP64.
#include "exec/values/floating.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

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
Pair on_two_singles(Lane in) {
  return {Compute({.a = in.a, .b = in.c, .c = in.e, .mode = in.mode}),
          Compute({.a = in.b, .b = in.d, .c = in.f, .mode = in.mode})};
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

double sum_of_doubles(double a, double b, double /*c*/) { return a + b; }
double product_of_doubles(double a, double b, double /*c*/) { return a * b; }
double fusion_of_doubles(double a, double b, double c) { return std::fma(a, b, c); }

/// A NaN among the operands comes out quiet: that of b before that of c, and that of a last.
template <auto Operation>
Wide on_doubles(Lane in) {
  const auto operand = [&](Word low, Word high, int index) {
    return to_double(low, with_signs(high, detail_of(in.mode, index)));
  };
  const double result = Operation(operand(in.a, in.b, 0), operand(in.c, in.d, 1), operand(in.e, in.f, 2));
  if (!std::isnan(result)) return std::bit_cast<Wide>(result);
  for (const Wide bits : {join(in.c, in.d), join(in.e, in.f), join(in.a, in.b)}) {
    if (std::isnan(std::bit_cast<double>(bits))) return bits | Wide{1} << 51;
  }
  return Wide{0xfff8} << 48;
}

/// The common case, in which the lanes differ, all is known and no NaN comes out. Words that are first laid side by
/// side become doubles much sooner than words that are joined by shifts.
template <auto Operation, int Sources>
void run_ordinary_doubles(const Action& action, Registers& registers, LaneMask active, bool& done) {
  alignas(64) std::array<LaneWords, 2> room;
  alignas(64) std::array<std::array<Word, 2 * kWarpLanes>, Sources / 2> pairs;
  for (int index = 0; index < Sources / 2; ++index) {
    auto& [low, high] = room;
    registers.read(action.sources[2 * index], low);
    registers.read(action.sources[2 * index + 1], high);
    const Word signs = detail_of(action.mode, index);
    for (int lane = 0; lane < kWarpLanes; ++lane) {
      pairs[index][2 * lane] = low[lane];
      pairs[index][2 * lane + 1] = with_signs(high[lane], signs);
    }
  }
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    std::array<double, 3> in{};
    for (int index = 0; index < Sources / 2; ++index) std::memcpy(&in[index], &pairs[index][2 * lane], sizeof(double));
    const double result = Operation(in[0], in[1], in[2]);
    std::memcpy(&pairs[0][2 * lane], &result, sizeof result);
  }
  LaneMask nans = 0;
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    room[0][lane] = pairs[0][2 * lane];
    room[1][lane] = pairs[0][2 * lane + 1];
    nans |= all_or_none(as_signed(room[1][lane] & ~kSingleSign) > 0x7ff00000) & kLaneBit[lane];  // all are quiet
  }
  done = (nans & active) == 0;
  for (int word = 0; word < 2 && done; ++word)
    registers.write_inline(action.results[word], room[word], kAllLanes, active);
}

template <auto Operation, int Sources>
void run_doubles(const Action& action, Registers& registers, LaneMask active) {
  LaneMask known = kAllLanes;
  bool uniform = true;
  for (int index = 0; index < Sources; ++index) {
    known &= registers.known(action.sources[index].slot);
    uniform &= registers.uniform(action.sources[index].slot);
  }
  bool done = false;
  if (known == kAllLanes && !uniform) {
    in_widest_vectors<run_ordinary_doubles<Operation, Sources>, const Action&, Registers&, LaneMask, bool&>(
        action, registers, active, done);
  }
  if (!done) compute_if_known<on_doubles<Operation>, Sources, 0>(action, registers, active);
}

template <auto Operation, int Sources>
void decode_doubles(Decoder& d) {
  constexpr Action::Function kRun = run_doubles<Operation, Sources>;
  Action action{.run = floating_mode(d) == 0 ? kRun : with_host_rounding<kRun>,
                .kind = Action::Kind::floating,
                .results = d.result_pair(),
                .mode = floating_mode(d)};
  for (int index = 0; index < Sources; index += 2) {
    action.mode |= as_detail(take_sign_detail(d), index / 2);
    std::ranges::copy(d.double_pair(), action.sources.begin() + index);
  }
  d.emit(action);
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
      {"DADD", decode_doubles<sum_of_doubles, 4>, "RN RM RP RZ"},
      {"DMUL", decode_doubles<product_of_doubles, 4>, "RN RM RP RZ"},
      {"DFMA", decode_doubles<fusion_of_doubles, 6>, "RN RM RP RZ"},
  });
  return kTable;
}

}  // namespace smsp::exec
