// Integer sums and products.
#include "exec/values/integer.hpp"

#include <algorithm>
#include <utility>

namespace smsp::exec {
namespace {

/// The low bits of a mode hold the carries that negated operands bring.
constexpr Word kCarries = 0x3;

Word take_carry(Source& source) { return std::exchange(source.plus, 0); }

Word add(Lane in) { return in.a + in.b + in.c; }
/// Adds in words and counts the carries, since that vectorises where a wider sum does not.
Word add_counting(Word a, Word b, Word& carries) {
  carries += blend(a ^ b, ~(a + b), a) >> 31;
  return a + b;
}
Flagged add_with_carries(Lane in) {
  Word carries = 0;
  const Word three = add_counting(add_counting(in.a, in.b, carries), in.c, carries);
  const Word sum = add_counting(three, in.mode + Word{in.p} + Word{in.q}, carries);
  return {sum, carries >= 1, carries >= 2};
}

Flagged add_pairs_with_carries(Lane in) {
  Word middle = 0;
  Word carries = 0;
  const Word low = add_counting(add_counting(add_counting(in.a, in.c, middle), in.e, middle),
                                in.mode + Word{in.p} + Word{in.q}, middle);
  const Word high = add_counting(add_counting(add_counting(in.b, in.d, carries), in.f, carries), middle, carries);
  return {{low, high}, carries >= 1, carries >= 2};
}

bool has_carries(const Decoder& d, const Action& action) {
  return d.has("X") || action.flag_results[0] != kFlagSink || action.flag_results[1] != kFlagSink;
}

/// A 64-bit add is split into two 32-bit adds with a carry, as on older GPUs, so that a loop over a pointer can be
/// skipped too.
void emit_in_words(Decoder& d, const Action& whole) {
  Action low{.run = lanewise<add, 3>, .linear = true, .results = {whole.results[0], kSink}};
  Action carries{.run = lanewise<add_with_carries, 3>, .linear = true, .flag_results = {kScratchA, kScratchB}};
  Action high{.run = lanewise<add_with_carries, 3, 2>,
              .linear = true,
              .conditions = {Condition{kScratchA}, {kScratchB}},
              .results = {whole.results[1], kSink}};
  for (std::size_t index = 0; index < 3; ++index) {
    low.sources[index] = carries.sources[index] = whole.sources[2 * index];
    high.sources[index] = whole.sources[2 * index + 1];
    carries.mode += take_carry(carries.sources[index]);
  }
  for (const Action& action : {carries, high, low}) d.emit(action);
}

void decode_add_pairs(Decoder& d) {
  Action action{.run = lanewise<add_pairs_with_carries, 6, 2>, .results = d.result_pair()};
  action.flag_results = {d.flag_result(), d.flag_result()};
  for (int index = 0; index < 6 && !d.at_end() && !d.at_predicate(); index += 2) {
    std::ranges::copy(d.integer_pair(), action.sources.begin() + index);
  }
  if (!has_carries(d, action)) return emit_in_words(d, action);
  action.conditions = {d.condition(kNever), d.condition(kNever)};
  for (Source& source : action.sources) action.mode += take_carry(source);
  d.emit(action);
}

void decode_add(Decoder& d) {
  if (d.has("64")) return decode_add_pairs(d);
  Action action{.run = lanewise<add, 3>, .linear = true, .results = {d.result(), kSink}};
  action.flag_results = {d.flag_result(), d.flag_result()};
  action.sources = {d.integer(), d.integer(), d.at_end() || d.at_predicate() ? Source{} : d.integer()};
  if (has_carries(d, action)) {
    action.run = lanewise<add_with_carries, 3, 2>;
    action.conditions = {d.condition(kNever), d.condition(kNever)};
    for (Source& source : action.sources) action.mode += take_carry(source);
  }
  d.emit(action);
}

void decode_video_add(Decoder& d) { d.instruction.modifiers.empty() ? decode_add(d) : decode_add_parts(d); }

Word multiply_add(Lane in) { return in.a * in.b + in.c; }
Word multiply_add_carry(Lane in) { return in.a * in.b + in.c + Word{in.p}; }
/// The product of signed numbers differs from that of unsigned ones in its high word alone.
Word sign_correction(Lane in) { return (sign_fill(in.a, in) & in.b) + (sign_fill(in.b, in) & in.a); }
Wide index_address(Lane in) { return Wide{in.a} * in.b + join(in.c, in.d - sign_correction(in)); }
/// The commonest form of all, where b is the size of an element. It needs no product of 64 bits, which vectorises
/// badly.
Pair scaled_index(Lane in) {
  const Word count = in.mode >> kDetailShift;
  Word carry = 0;
  const Word low = add_counting(in.a << count, in.c, carry);
  return {low, (in.a >> 1 >> (31 - count) | sign_fill(in.a, in) << count) + in.d + carry};
}
Flagged multiply_add_wide(Lane in) {
  Word middle = 0;
  Word carries = 0;
  const Word low = add_counting(add_counting(in.a * in.b, in.c, middle), (in.mode & kCarries) + Word{in.p}, middle);
  const Word above = high_word(Wide{in.a} * in.b) - sign_correction(in);
  const Word high = add_counting(add_counting(above, in.d, carries), middle, carries);
  return {{choose(in.has(kHigh), high, low), high}, carries != 0};
}
Word multiply_add_high(Lane in) { return high_word(index_address(in)); }

void decode_multiply_add(Decoder& d) {
  Action action{.results = d.result_pair()};
  action.flag_results[0] = d.flag_result();
  if (!d.has("WIDE")) action.results[1] = kSink;
  action.sources = {d.integer(), d.integer()};
  if (d.has("WIDE") || d.has("HI")) {
    std::ranges::copy(d.integer_pair(), action.sources.begin() + 2);
    action.run = lanewise<multiply_add_wide, 4, 1>;
    action.mode = take_carry(action.sources[2]) | d.bit_if("U32", kUnsigned) | d.bit_if("HI", kHigh);
    if (!has_carries(d, action) && (action.mode & kCarries) == 0) {
      action.run = d.has("HI") ? lanewise<multiply_add_high, 4> : lanewise<index_address, 4>;
      const Word size = action.sources[1].slot == kZero ? action.sources[1].apply(0) : 0;
      if (!d.has("HI") && std::has_single_bit(size) && as_signed(size) > 0) {
        action.run = lanewise<scaled_index, 4>;
        action.mode |= std::countr_zero(size) << kDetailShift;
      }
    }
  } else {
    if (action.flag_results[0] != kFlagSink) d.refuse();
    action.sources[2] = d.integer();
    action.run = d.has("X") ? lanewise<multiply_add_carry, 3, 1> : lanewise<multiply_add, 3>;
    action.linear = action.sources[1].slot == kZero;
    if (d.has("MOV") && action.sources[0].slot == kZero && action.sources[0].apply(0) == 0) {
      action = move(action.results[0], action.sources[2]);
    }
  }
  action.conditions[0] = d.condition(kNever);
  d.emit(action);
}

Word shift_add(Lane in) { return (in.a << in.mode) + in.b; }
/// a is shifted, with c above it; d inverts what comes of that.
template <bool High>
Flagged shift_add_carry(Lane in) {
  const Word count = in.mode >> kDetailShift;
  const Word above = in.c | (as_signed(in.a) >> 31 & all_or_none(in.has(kVariant)));
  const Word part = (High ? above << count | in.a >> 1 >> (31 - count) : in.a << count) ^ in.d;
  Word carries = 0;
  const Word sum = add_counting(add_counting(part, in.b, carries), (in.mode & kCarries) + Word{in.p}, carries);
  return {sum, carries != 0};
}

void decode_shift_add(Decoder& d) {
  Action action{.run = lanewise<shift_add, 2>, .linear = true, .results = {d.result(), kSink}};
  action.flag_results[0] = d.flag_result();
  const bool inverts = d.peek().negated || d.peek().inverted;
  Source& a = action.sources[0] = d.integer();
  Source& b = action.sources[1] = d.integer();
  if (d.has("HI") && !d.has("SX32")) action.sources[2] = d.bits();
  const Word count = d.integer().flip & 31;
  action.mode = count;
  if (d.has("HI") || d.has("X") || action.flag_results[0] != kFlagSink) {
    action.run = d.has("HI") ? lanewise<shift_add_carry<true>, 4, 1> : lanewise<shift_add_carry<false>, 4, 1>;
    action.linear = false;
    action.conditions[0] = d.condition(kNever);
    action.sources[3] = Source::immediate(all_or_none(inverts));
    a.flip ^= all_or_none(inverts);
    action.mode = (take_carry(a) + take_carry(b)) | d.bit_if("SX32", kVariant) | count << kDetailShift;
  }
  d.emit(action);
}

Word absolute(Lane in) { return choose(as_signed(in.a) < 0, -in.a, in.a); }

/// Sources d and e are the sign bits of a's parts and of b's, or zero.
template <int Width>
Word dot_product(Lane in) {
  const auto part = [](Word word, int width, Word sign) { return ((word & low_bits(width)) ^ sign) - sign; };
  const Word bytes = in.b >> (in.has(kHigh) ? 16 : 0);
  Word sum = in.c;
#pragma GCC unroll 4
  for (int n = 0; n < 32 / Width; ++n) sum += part(in.a >> Width * n, Width, in.d) * part(bytes >> 8 * n, 8, in.e);
  return sum;
}

void decode_dot_product(Decoder& d) {
  const std::vector<std::string>& modifiers = d.instruction.modifiers;
  if (modifiers.size() < 3) return d.refuse();
  const auto sign_bit = [](std::string_view type) {
    return Source::immediate(type == "S8" ? 0x80 : type == "S16" ? 0x8000 : 0);
  };
  d.emit(
      {.run = d.has("2A") ? lanewise<dot_product<16>, 5> : lanewise<dot_product<8>, 5>,
       .results = {d.result(), kSink},
       .mode = d.bit_if("HI", kHigh),
       .sources = {d.integer(), d.integer(), d.integer(), sign_bit(modifiers.end()[-2]), sign_bit(modifiers.back())}});
}

}  // namespace

std::span<const Semantics> integer_semantics() {
  static constexpr auto kTable = std::to_array<Semantics>({
      {"IADD3", decode_add, "X 64"},
      {"IADD", decode_add, "X 64"},
      {"VIADD", decode_video_add, "16x2 S16x2 U16x2 S8x4 U8x4 S32 U32 ISAT"},
      {"IMAD", decode_multiply_add, "U32 X HI WIDE MOV IADD SHL"},
      {"LEA", decode_shift_add, "X HI SX32"},
      {"IABS", decode_simple<absolute, 1>},
      {"IDP", decode_dot_product, "2A 4A LO HI S8 U8 S16 U16"},
  });
  return kTable;
}

}  // namespace smsp::exec
