// Integer arithmetic, logic and shifts.
#include <algorithm>
#include <utility>

#include "exec/values/decoder.hpp"
#include "exec/values/lanewise.hpp"

namespace smsp::exec {
namespace {

// Modes. The low bits hold a carry that negated operands bring, or a truth table.
constexpr Word kCarries = 0x3;
constexpr Word kUnsigned = 0x100;
constexpr Word kHigh = 0x200;
constexpr Word kWrap = 0x400;
constexpr Word kLeft = 0x800;
constexpr Word kLong = 0x1000;
constexpr Word kVariant = 0x2000;
constexpr Word kSecondUnsigned = 0x4000;
constexpr int kCountShift = 16;

Word take_carry(Source& source) { return std::exchange(source.plus, 0); }
std::int64_t extend(Word value, bool is_unsigned) { return is_unsigned ? std::int64_t{value} : as_signed(value); }
Word low_bits(Word count) { return count >= 32 ? ~Word{0} : (Word{1} << count) - 1; }

/// .16x2: `Compute` on each half, moved to the top of a word so that it wraps and compares as a word does.
template <auto Compute>
Word in_halves(Lane in) {
  const auto half = [&](int shift) {
    const auto top = [&](Word word) { return word >> shift << 16; };
    return Compute({.a = top(in.a), .b = top(in.b), .c = top(in.c), .p = in.p, .mode = in.mode}) >> 16 << shift;
  };
  return half(0) | half(16);
}

Word add(Lane in) { return in.a + in.b + in.c; }
Word add_top_halves(Lane in) { return add(in) + (in.mode << 16); }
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

/// Takes up to two predicates, and tells whether either is more than PT.
bool has_flag_results(Decoder& d) {
  const std::array<Flag, 2> flags = {d.flag_result(), d.flag_result()};
  return flags[0] != kFlagSink || flags[1] != kFlagSink;
}

/// A 64-bit add is split into two 32-bit adds with a carry, as on older GPUs, so that a loop over a pointer can be
/// skipped too.
void decode_add_pairs(Decoder& d) {
  const std::array<Slot, 2> results = d.result_pair();
  if (has_flag_results(d) || d.has("X")) return d.refuse();
  Action low{.run = lanewise<add, 3>, .linear = true, .results = {results[0], kSink}};
  Action carries{.run = lanewise<add_with_carries, 3>, .linear = true, .flag_results = {kScratchA, kScratchB}};
  Action high{.run = lanewise<add_with_carries, 3, 2>,
              .linear = true,
              .conditions = {Condition{kScratchA}, {kScratchB}},
              .results = {results[1], kSink}};
  for (std::size_t index = 0; index < 3 && !d.at_end(); ++index) {
    const SourcePair pair = d.integer_pair();
    low.sources[index] = carries.sources[index] = pair[0];
    high.sources[index] = pair[1];
    carries.mode += take_carry(carries.sources[index]);
  }
  for (const Action& action : {carries, high, low}) d.emit(action);
}

void decode_add(Decoder& d) {
  if (d.has("64")) return decode_add_pairs(d);
  Action action{.run = lanewise<add, 3>, .linear = !d.has("16x2"), .results = {d.result(), kSink}};
  action.flag_results = {d.flag_result(), d.flag_result()};
  action.sources = {d.integer(), d.integer(), d.at_end() || d.at_predicate() ? Source{} : d.integer()};
  if (d.has("X") || action.flag_results[0] != kFlagSink || action.flag_results[1] != kFlagSink) {
    action.run = lanewise<add_with_carries, 3, 2>;
    action.conditions = {d.condition(kNever), d.condition(kNever)};
    for (Source& source : action.sources) action.mode += take_carry(source);
  } else if (d.has("16x2")) {
    action.run = lanewise<in_halves<add_top_halves>, 3>;
    for (Source& source : action.sources) action.mode += take_carry(source);
  }
  d.emit(action);
}

Word multiply_add(Lane in) { return in.a * in.b + in.c; }
Word multiply_add_carry(Lane in) { return in.a * in.b + in.c + Word{in.p}; }
Flagged multiply_add_wide(Lane in) {
  const Wide product = static_cast<Wide>(extend(in.a, in.has(kUnsigned))) * extend(in.b, in.has(kUnsigned));
  const Wide partial = product + join(in.c, in.d);
  const Wide sum = partial + (in.mode & kCarries) + Word{in.p};
  return {in.has(kHigh) ? high_word(sum) : sum, partial < product || sum < partial};
}
Wide index_address(Lane in) {
  const Word sign_fix = ((as_signed(in.a) >> 31 & in.b) + (as_signed(in.b) >> 31 & in.a)) & in.mode;
  return Wide{in.a} * in.b + join(in.c, in.d - sign_fix);
}

void decode_multiply_add(Decoder& d) {
  Action action{.results = d.result_pair()};
  action.flag_results[0] = d.flag_result();
  if (!d.has("WIDE")) action.results[1] = kSink;
  action.sources = {d.integer(), d.integer()};
  if (d.has("WIDE") || d.has("HI")) {
    std::copy_n(d.integer_pair().begin(), 2, action.sources.begin() + 2);
    action.run = lanewise<multiply_add_wide, 4, 1>;
    action.mode = take_carry(action.sources[2]) | d.bit_if("U32", kUnsigned) | d.bit_if("HI", kHigh);
    if (!d.has("X") && action.flag_results[0] == kFlagSink && (action.mode & ~kUnsigned) == 0) {
      action.run = lanewise<index_address, 4>;  // the common form, written so that it vectorises
      action.mode = all_or_none(!d.has("U32"));
    }
  } else {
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
  const Word count = in.mode >> kCountShift;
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
    action.mode = (take_carry(a) + take_carry(b)) | d.bit_if("SX32", kVariant) | count << kCountShift;
  }
  d.emit(action);
}

Word logic(Lane in) { return look_up(in.mode, in.a, in.b, in.c); }
Flagged logic_and_test(Lane in) {
  const Word value = logic(in);
  return {value, in.has(kVariant) ? value != 0 && in.p : value != 0 || in.p};
}

void decode_logic(Decoder& d) {
  Action action{.flag_results = {d.flag_result(), kFlagSink}, .results = {d.result(), kSink}};
  action.sources = {d.integer(), d.integer(), d.integer()};
  action.mode = (d.integer().flip & 0xff) | d.bit_if("PAND", kVariant);
  action.conditions[0] = d.condition(kNever);
  action.run = action.flag_results[0] == kFlagSink ? lanewise<logic, 3> : lanewise<logic_and_test, 3, 1>;
  d.emit(action);
}

Word funnel_shift(Lane in) {
  const Word width = in.has(kLong) ? 64 : 32;
  const Word count = in.has(kWrap) ? in.b & (width - 1) : std::min(in.b, width);
  const Wide both = join(in.a, in.c);
  const Wide fill = in.has(kLeft | kUnsigned) || as_signed(in.c) >= 0 ? 0 : ~Wide{0};
  Wide shifted = fill;
  if (count < 64) shifted = in.has(kLeft) ? both << count : ((both ^ fill) >> count) ^ fill;
  return in.has(kHigh) ? high_word(shifted) : low_word(shifted);
}
Word shift_left(Lane in) { return in.a << in.mode; }
Word shift_right(Lane in) { return in.c >> in.mode; }

void decode_funnel_shift(Decoder& d) {
  Action action{.run = lanewise<funnel_shift, 3>, .results = {d.result(), kSink}};
  action.sources = {d.integer(), d.integer(), d.integer()};
  action.mode = d.bit_if("L", kLeft) | d.bit_if("HI", kHigh) | d.bit_if("W", kWrap) | d.bit_if("U32", kUnsigned) |
                d.bit_if("U64", kUnsigned | kLong) | d.bit_if("S64", kLong);
  const Source& count = action.sources[1];
  const bool left = action.mode == (kLeft | kUnsigned);
  if (count.slot == kZero && count.apply(0) < 32 && (left || action.mode == (kHigh | kUnsigned))) {
    action.run = left ? lanewise<shift_left, 1> : lanewise<shift_right, 3>;
    action.mode = count.apply(0);
  }
  d.emit(action);
}

Word permute(Lane in) {
  Word value = 0;
  for (int byte = 0; byte < 4; ++byte) {
    const Word selector = in.b >> 4 * byte;
    const Word picked = low_word(join(in.a, in.c) >> 8 * (selector & 7)) & 0xff;
    value |= ((selector & 8) != 0 ? (picked >> 7) * 0xff : picked) << 8 * byte;
  }
  return value;
}

Word with_low_half(Lane in) { return blend(0xffff, in.a, in.c); }

/// ptxas assigns a 16-bit variable by replacing the low half of a register. What the high half held before is left
/// over, so it does not make the variable unknown.
void assign_low_half(const Action& action, Registers& registers, LaneMask active) {
  const LaneMask known = registers.known(action.sources[0].slot);
  lanewise<with_low_half, 3>(action, registers, active);
  registers.set_known(action.results[0], known, active);
}

void decode_permute(Decoder& d) {
  if (!d.instruction.modifiers.empty()) return d.refuse();
  Action action{.run = lanewise<permute, 3>, .results = {d.result(), kSink}};
  action.sources = {d.integer(), d.integer(), d.integer()};
  if (const Source& selector = action.sources[1]; selector.slot == kZero) {  // an unread source may be unknown
    const Word from_second = selector.apply(0) & 0x4444;
    if (from_second == 0) action.sources[2] = {};
    if (from_second == 0x4444) action.sources[0] = {};
    if (selector.apply(0) == 0x7610 && action.sources[2].slot == action.results[0]) {
      action.run = assign_low_half;
      action.kind = Action::Kind::selection;
      action.sources[1] = action.sources[0];
    }
  }
  d.emit(action);
}

Word least_or_most(Word a, Word b, Lane in) {
  return (extend(a, in.has(kUnsigned)) < extend(b, in.has(kUnsigned))) == in.p ? a : b;
}
Word clamp_result(Word value, Lane in) { return in.has(kVariant) && as_signed(value) < 0 ? 0 : value; }
Word min_max(Lane in) { return clamp_result(least_or_most(in.a, in.b, in), in); }
Word min_max_of_three(Lane in) { return clamp_result(least_or_most(least_or_most(in.a, in.b, in), in.c, in), in); }
Word add_min_max(Lane in) { return clamp_result(least_or_most(in.a + in.b, in.c, in), in); }
Word absolute(Lane in) { return as_signed(in.a) < 0 ? -in.a : in.a; }
Word count_ones(Lane in) { return std::popcount(in.a); }
Word reverse_bits(Lane in) {
  Word value = 0;
  for (int bit = 0; bit < 32; ++bit) value |= (in.a >> bit & 1) << (31 - bit);
  return value;
}
Word find_leading_one(Lane in) {
  const Word bits = in.has(kUnsigned) || as_signed(in.a) >= 0 ? in.a : ~in.a;
  const Word zeros = std::countl_zero(bits);
  return in.has(kVariant) && bits != 0 ? zeros : 31 - zeros;
}
Word sign_extend(Lane in) {
  const Word count = in.has(kWrap) ? in.b & 31 : std::min(in.b, 32U);
  const bool negative = !in.has(kUnsigned) && count > 0 && (in.a >> (count - 1) & 1) != 0;
  return blend(low_bits(count), in.a, all_or_none(negative));
}
Word bit_mask(Lane in) {
  if (in.has(kWrap)) return low_bits(in.b & 31) << (in.a & 31);
  return in.a >= 32 ? 0 : low_bits(in.b) << in.a;
}
Word absolute_difference(Lane in) {
  return low_word(std::abs(extend(in.a, in.has(kUnsigned)) - extend(in.b, in.has(kUnsigned)))) + in.c;
}

/// An instruction with one result, then `Sources` sources and perhaps a predicate.
template <auto Compute, int Sources, int Conditions = 0>
void decode_simple(Decoder& d) {
  Action action{.run = lanewise<Compute, Sources, Conditions>, .results = {d.result(), kSink}};
  if (d.flag_result() != kFlagSink) return d.refuse();
  for (int index = 0; index < Sources; ++index) action.sources[index] = d.integer();
  action.conditions[0] = d.condition();
  action.mode = d.bit_if("U32", kUnsigned) | d.bit_if("U16x2", kUnsigned) | d.bit_if("U8", kUnsigned) |
                d.bit_if("W", kWrap) | d.bit_if("SH", kVariant) | d.bit_if("RELU", kVariant) |
                d.bit_if("ACC", kVariant);
  d.emit(action);
}

Wide min_max_of_pairs(Lane in) {
  const Wide sign = in.has(kUnsigned) ? 0 : Wide{1} << 63;
  return ((join(in.a, in.b) ^ sign) < (join(in.c, in.d) ^ sign)) == in.p ? join(in.a, in.b) : join(in.c, in.d);
}

/// From sm_100 on it also takes 64 bits, and has two predicates before its result.
void decode_integer_min_max(Decoder& d) {
  if (has_flag_results(d)) return d.refuse();
  if (!d.has("S64") && !d.has("U64")) return decode_simple<min_max, 2, 1>(d);
  Action action{
      .run = lanewise<min_max_of_pairs, 4, 1>, .results = d.result_pair(), .mode = d.bit_if("U64", kUnsigned)};
  for (const int index : {0, 2}) std::copy_n(d.integer_pair().begin(), 2, action.sources.begin() + index);
  action.conditions[0] = d.condition();
  d.emit(action);
}

template <auto Compute, int Sources>
void decode_min_max(Decoder& d) {
  if (!d.has("U16x2") && !d.has("S16x2")) return decode_simple<Compute, Sources, 1>(d);
  const std::vector<Operand>& operands = d.instruction.operands;
  if (std::any_of(operands.begin(), operands.end(), [](const Operand& operand) { return operand.negated; })) d.refuse();
  decode_simple<in_halves<Compute>, Sources, 1>(d);
}

/// Byte by byte, or with kVariant summed.
Word absolute_differences(Lane in) {
  const Word bias = in.has(kUnsigned) ? 0 : 0x80;
  Word value = in.has(kVariant) ? in.c : 0;
  for (int shift = 0; shift < 32; shift += 8) {
    const auto byte = [&](Word word) { return as_signed((word >> shift & 0xff) ^ bias); };
    value += static_cast<Word>(std::abs(byte(in.a) - byte(in.b))) << (in.has(kVariant) ? 0 : shift);
  }
  return value;
}

/// Four bytes of a, or with kLong its two halves, times bytes of b.
Word dot_product(Lane in) {
  const int width = in.has(kLong) ? 16 : 8;
  const Word bytes = in.has(kHigh) ? in.b >> 16 : in.b;
  Word sum = in.c;
  for (int part = 0; part < 32 / width; ++part) {
    sum += sign_extend({.a = in.a >> width * part, .b = static_cast<Word>(width), .mode = in.mode & kUnsigned}) *
           sign_extend({.a = bytes >> 8 * part, .b = 8, .mode = in.has(kSecondUnsigned) ? kUnsigned : 0});
  }
  return sum;
}

void decode_dot_product(Decoder& d) {
  const std::vector<std::string>& modifiers = d.instruction.modifiers;
  if (modifiers.size() < 3) return d.refuse();
  Action action{.run = lanewise<dot_product, 3>, .results = {d.result(), kSink}};
  action.sources = {d.integer(), d.integer(), d.integer()};
  action.mode = d.bit_if("2A", kLong) | d.bit_if("HI", kHigh) | (modifiers.end()[-2].starts_with('U') ? kUnsigned : 0) |
                (modifiers.back().starts_with('U') ? kSecondUnsigned : 0);
  d.emit(action);
}

}  // namespace

std::span<const Semantics> integer_semantics() {
  static constexpr auto kTable = std::to_array<Semantics>({
      {"IADD3", decode_add},
      {"IADD", decode_add},
      {"VIADD", decode_add},
      {"IMAD", decode_multiply_add},
      {"LEA", decode_shift_add},
      {"LOP3", decode_logic},
      {"SHF", decode_funnel_shift},
      {"PRMT", decode_permute},
      {"IDP", decode_dot_product},
      {"IMNMX", decode_integer_min_max},
      {"VIMNMX", decode_min_max<min_max, 2>},
      {"VIMNMX3", decode_min_max<min_max_of_three, 3>},
      {"VIADDMNMX", decode_min_max<add_min_max, 3>},
      {"VABSDIFF", decode_simple<absolute_difference, 3>},
      {"VABSDIFF4", decode_simple<absolute_differences, 3>},
      {"IABS", decode_simple<absolute, 1>},
      {"POPC", decode_simple<count_ones, 1>},
      {"BREV", decode_simple<reverse_bits, 1>},
      {"FLO", decode_simple<find_leading_one, 1>},
      {"SGXT", decode_simple<sign_extend, 2>},
      {"BMSK", decode_simple<bit_mask, 2>},
  });
  return kTable;
}

}  // namespace smsp::exec
