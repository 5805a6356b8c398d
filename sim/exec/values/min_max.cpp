// Integer minima, maxima and differences, and the other instructions that can work on each half or byte of a word.
#include <algorithm>
#include <cstdint>

#include "exec/values/integer.hpp"

namespace smsp::exec {
namespace {

constexpr Word kFloorAtZero = 0x1;
constexpr Word kMinusFirst = 0x2;
constexpr Word kMinusSecond = 0x4;

/// `Compute` on each part, moved to the top of a word so that it wraps and compares as a word does.
template <auto Compute, int Width>
Word on_parts(Lane in) {
  Word value = 0;
#pragma GCC unroll 4
  for (int shift = 0; shift < 32; shift += Width) {
    const auto top = [&](Word word) { return word >> shift << (32 - Width); };
    value |= Compute({.a = top(in.a), .b = top(in.b), .c = top(in.c), .p = in.p, .mode = in.mode}) >> (32 - Width)
                                                                                                          << shift;
  }
  return value;
}

bool is_below(Word a, Word b, Lane in) {
  const Word bias = all_or_none(in.has(kUnsigned)) & kSingleSign;
  return as_signed(a ^ bias) < as_signed(b ^ bias);
}
Word least_or_most(Word a, Word b, Lane in) { return blend(all_or_none(is_below(a, b, in)) ^ all_or_none(in.p), b, a); }
Word floored(Word value, Lane in) { return value & ~(all_or_none(in.has(kFloorAtZero)) & as_signed(value) >> 31); }
Word sum_of_parts(Lane in) {
  return choose(in.has(kMinusFirst), -in.a, in.a) + choose(in.has(kMinusSecond), -in.b, in.b);
}

Word min_max(Lane in) { return floored(least_or_most(in.a, in.b, in), in); }
Word min_max_of_three(Lane in) { return floored(least_or_most(least_or_most(in.a, in.b, in), in.c, in), in); }
Word add_min_max(Lane in) { return floored(least_or_most(sum_of_parts(in), in.c, in), in); }

Word add_saturating(Lane in) {
  const auto term = [&](Word value, Word minus) {
    const auto exact = static_cast<std::int64_t>(join(value, sign_fill(value, in)));
    return in.has(minus) ? -exact : exact;
  };
  const std::int64_t least = in.has(kUnsigned) ? 0 : INT32_MIN;
  return static_cast<Word>(std::clamp(term(in.a, kMinusFirst) + term(in.b, kMinusSecond), least, least + UINT32_MAX));
}

/// The predicates tell whether a was taken, in the low half and in the high one.
Flagged min_max_and_choice(Lane in) {
  const Word value = on_parts<min_max, 16>(in);
  return {value, (value ^ in.a) << 16 == 0, (value ^ in.a) >> 16 == 0};
}

Wide min_max_of_pairs(Lane in) {
  const Wide sign = in.has(kUnsigned) ? 0 : Wide{1} << 63;
  return ((join(in.a, in.b) ^ sign) < (join(in.c, in.d) ^ sign)) == in.p ? join(in.a, in.b) : join(in.c, in.d);
}

int part_width(const Decoder& d) {
  return d.has("S8x4") || d.has("U8x4") ? 8 : d.has("16x2") || d.has("S16x2") || d.has("U16x2") ? 16 : 32;
}

/// A sum's operands may be negated, part by part.
template <auto Compute, int Sources, int Conditions>
Action read_parts(Decoder& d, Action action, bool adds) {
  const int width = part_width(d);
  action.run = width == 8    ? lanewise<rarely<on_parts<Compute, 8>>, Sources, Conditions>
               : width == 16 ? lanewise<on_parts<Compute, 16>, Sources, Conditions>
                             : lanewise<Compute, Sources, Conditions>;
  action.mode = d.bit_if("U32", kUnsigned) | d.bit_if("U16x2", kUnsigned) | d.bit_if("U8x4", kUnsigned) |
                d.bit_if("RELU", kFloorAtZero);
  for (int index = 0; index < Sources; ++index) {
    if (adds && index < 2 && d.take_signs().negated) action.mode |= kMinusFirst << index;
    if (width < 32 && d.peek().negated) d.refuse();
    action.sources[index] = d.integer();
  }
  if (Conditions > 0) action.conditions[0] = d.condition();
  return action;
}

template <auto Compute, bool Adds>
void decode_min_max_of_three(Decoder& d) {
  d.emit(read_parts<Compute, 3, 1>(d, {.results = {d.result(), kSink}}, Adds));
}

void decode_video_min_max(Decoder& d) {
  Action action{.results = {d.result(), kSink}};
  action.flag_results = {d.flag_result(), d.flag_result()};
  action = read_parts<min_max, 2, 1>(d, action, false);
  if (action.flag_results[0] != kFlagSink || action.flag_results[1] != kFlagSink) {
    if (part_width(d) != 16 || d.has("RELU")) d.refuse();
    action.run = lanewise<min_max_and_choice, 2, 1>;
    if (action.flag_results[1] == action.flag_results[0]) action.flag_results[1] = kFlagSink;
  }
  d.emit(action);
}

/// From sm_100 on it also takes 64 bits, and has predicates at both ends that the compiler does not use.
void decode_integer_min_max(Decoder& d) {
  if (d.flag_result() != kFlagSink || d.flag_result() != kFlagSink) return d.refuse();
  Action action{
      .run = lanewise<min_max_of_pairs, 4, 1>, .results = d.result_pair(), .mode = d.bit_if("U64", kUnsigned)};
  if (d.has("S64") || d.has("U64")) {
    for (const int index : {0, 2}) std::ranges::copy(d.integer_pair(), action.sources.begin() + index);
    action.conditions[0] = d.condition();
  } else {
    action = read_parts<min_max, 2, 1>(d, {.results = {action.results[0], kSink}}, false);
  }
  const Condition unused = d.condition(kNever);
  if (unused.flag != kTrue || !unused.inverted) d.refuse();
  d.emit(action);
}

Word distance(Lane in) { return choose(is_below(in.a, in.b, in), in.b - in.a, in.a - in.b); }
Word absolute_difference(Lane in) { return distance(in) + in.c; }

/// Byte by byte, or with kVariant summed.
Word absolute_differences(Lane in) {
  const Word bytes = on_parts<distance, 8>(in);
  const Word halves = (bytes & 0x00ff00ff) + (bytes >> 8 & 0x00ff00ff);
  return choose(in.has(kVariant), (halves & 0xffff) + (halves >> 16) + in.c, bytes);
}

}  // namespace

void decode_add_parts(Decoder& d) {
  const Action action{.results = {d.result(), kSink}};
  if (d.has("ISAT") && d.has("16x2")) d.refuse();
  d.emit(d.has("ISAT") ? read_parts<rarely<add_saturating>, 2, 0>(d, action, true)
                       : read_parts<sum_of_parts, 2, 0>(d, action, true));
}

std::span<const Semantics> min_max_semantics() {
  constexpr std::string_view kTypes = "S32 U32 S16x2 U16x2 S8x4 U8x4 RELU";
  static constexpr auto kTable = std::to_array<Semantics>({
      {"IMNMX", decode_integer_min_max, "S32 U32 S64 U64"},
      {"VIMNMX", decode_video_min_max, kTypes},
      {"VIMNMX3", decode_min_max_of_three<min_max_of_three, false>, kTypes},
      {"VIADDMNMX", decode_min_max_of_three<add_min_max, true>, kTypes},
      {"VABSDIFF", decode_simple<absolute_difference, 3>, "U32"},
      {"VABSDIFF4", decode_simple<absolute_differences, 3>, "U8 ACC"},
  });
  return kTable;
}

}  // namespace smsp::exec
