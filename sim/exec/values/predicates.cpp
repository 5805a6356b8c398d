// Comparisons and predicate logic.
#include <algorithm>
#include <cmath>
#include <string>

#include "exec/values/comparison_guesses.hpp"
#include "exec/values/decoder.hpp"
#include "exec/values/formats.hpp"
#include "exec/values/lanewise.hpp"

namespace smsp::exec {
namespace {

// Truth tables are functions of these.
constexpr Word kFirst = 0xf0;
constexpr Word kSecond = 0xcc;
constexpr Word kThird = 0xaa;

/// With no branch, so that it vectorises.
template <typename Number>
Word outcome(Number a, Number b) {
  const Word ordered = Word{a < b} * kLess | Word{a == b} * kEqual | Word{a > b} * kGreater;
  return ordered | Word{ordered == 0} * kUnordered;
}

template <typename Integer>
Word outcome_of_integers(Integer a, Integer b) {
  return kEqual - Word{a < b} * (kEqual - kLess) + Word{a > b} * (kGreater - kEqual);
}

Word order_signed(Lane in) { return outcome_of_integers(as_signed(in.a), as_signed(in.b)); }
Word order_unsigned(Lane in) { return outcome_of_integers(in.a, in.b); }
Word order_singles(Lane in) { return outcome(to_single(in.a, in.has(kFlushed)), to_single(in.b, in.has(kFlushed))); }
Word order_doubles(Lane in) { return outcome(to_double(in.a, in.c), to_double(in.b, in.d)); }

/// .MIN and .MAX hold when the first is the one to take: a number rather than a NaN, and -0 lies below 0. Their second
/// result tells that both are NaNs.
Word order_extremes(Lane in) {
  const bool first_is_nan = std::isnan(to_double(in.a, in.c));
  const bool second_is_nan = std::isnan(to_double(in.b, in.d));
  const Word ordered = order_doubles(in);
  const Word of_numbers = choose(ordered == kEqual, outcome_of_integers(in.d >> 31, in.c >> 31), ordered & ~kUnordered);
  return choose(second_is_nan, choose(first_is_nan, kUnordered, kLess | kGreater), of_numbers);
}

/// One half of each operand is zero. A half at the top of a word is ordered as the float with those bits, and only the
/// bits of its NaNs begin lower.
Word order_halves(Lane in) {
  const auto number = [&](Word word, Word is_single) {
    const Word bits = choose(in.has(is_single), half_of_single(word), word | word >> 16) << 16;
    const Word size = bits & ~kSingleSign;
    const bool nan = size > (in.has(kOfBf16) ? kSingleInfinity : 0x7c000000);
    return to_single(choose(nan, kCanonicalNan, bits & ~all_or_none(in.has(kFlushed) & (size < 0x04000000))));
  };
  return outcome(number(in.a, kFirstIsSingle), number(in.b, kSecondIsSingle));
}

/// FCHK: "less" when a / b needs the slow path, because an operand or the quotient is near the end of the range.
Word order_division(Lane in) {
  const auto exponent = [](Word bits) { return static_cast<int>(bits >> 23 & 0xff) - 127; };
  const int a = exponent(in.a);
  const int b = exponent(in.b);
  return a <= -103 || a >= 128 || b <= -126 || b >= 125 || a - b <= -125 || a - b >= 127 ? kLess : kGreater;
}

template <Order OrderOf>
bool holds(Lane in) {
  return (OrderOf(in) & in.mode) != 0;
}

LaneMask left_unknown(const Action& action, const Registers& registers, LaneMask active) {
  return active & ~registers.test({action.flag_results[0]}).known;
}

template <Order OrderOf, int Sources>
void run_comparison(const Action& action, Registers& registers, LaneMask active) {
  lanewise<holds<OrderOf>, Sources>(action, registers, active);
  const LaneMask unknown = left_unknown(action, registers, active);
  if (unknown != 0) guess_comparison(action, registers, unknown, OrderOf, Sources);
}

template <Order OrderOf, int Sources>
constexpr Action::Run compare = {run_comparison<OrderOf, Sources>, &kLaneKernel<holds<OrderOf>, Sources>};

/// `holds` for outcomes that are compiled in, which makes it one instruction of the host.
template <typename Number, Word Outcomes>
bool holds_in_mode(Lane in) {
  const auto a = std::bit_cast<Number>(in.a);
  const auto b = std::bit_cast<Number>(in.b);
  if constexpr ((Outcomes & kUnordered) != 0) return !holds_in_mode<Number, kOutcomes - Outcomes>(in);
  if (Outcomes == (kLess | kGreater)) return std::is_integral_v<Number> ? a != b : (a < b) | (a > b);
  if ((Outcomes & kEqual) == 0) return Outcomes == kLess ? a < b : a > b;
  return Outcomes == kEqual ? a == b : Outcomes == (kLess | kEqual) ? a <= b : a >= b;
}

template <typename Number, Word... Common>
void compile_in_outcomes(Action& action) {
  const Word mode = action.mode & (kOutcomes | kFlushed);
  ((action.run.kernel = mode == Common ? &kLaneKernel<holds_in_mode<Number, Common>, 2> : action.run.kernel), ...);
}

void check_division(const Action& action, Registers& registers, LaneMask active) {
  lanewise<holds<order_division>, 2>(action, registers, active);
  const LaneMask unknown = left_unknown(action, registers, active);
  if (unknown != 0) guess_division(action, registers, unknown, order_division);
}

/// The lanes in which the table can give 1, when each input may be anything outside its lanes of `sure`.
LaneMask possible(Word table, const std::array<Truth, 3>& in, LaneMask Truth::*sure) {
  LaneMask lanes = 0;
  for_each_lane(table & 0xff, [&](int row) {
    const auto fits = [&](int index) {
      return (in[index].bits ^ all_or_none((row & 4 >> index) == 0)) | ~(in[index].*sure);
    };
    lanes |= fits(0) & fits(1) & fits(2);
  });
  return lanes;
}

Truth apply_table(Word table, const std::array<Truth, 3>& in) {
  const LaneMask bits = look_up(table, in[0].bits, in[1].bits, in[2].bits);
  if ((in[0].known & in[1].known & in[2].known) == kAllLanes) return {bits};
  const auto decided = [&](LaneMask Truth::*sure) { return possible(table, in, sure) ^ possible(~table, in, sure); };
  return {bits, decided(&Truth::known), decided(&Truth::likely)};
}

/// The mode holds a table for each result.
void combine(const Action& action, Registers& registers, LaneMask active) {
  const auto& [a, b, c] = action.conditions;
  const std::array<Truth, 3> in = {registers.test(a), registers.test(b), registers.test(c)};
  registers.write(action.flag_results[0], apply_table(action.mode, in), active);
  if (action.flag_results[1] != kFlagSink) {
    registers.write(action.flag_results[1], apply_table(action.mode >> 8, in), active);
  }
}

Word outcomes_of(Decoder& d) {
  static constexpr std::array<std::string_view, 16> kNames = {"F",   "LT",  "EQ",  "LE",  "GT",  "NE",  "GE",  "NUM",
                                                              "NAN", "LTU", "EQU", "LEU", "GTU", "NEU", "GEU", "T"};
  if (d.has("MIN")) return kLess;
  if (d.has("MAX")) return kGreater;
  const auto* name = std::find_if(kNames.begin(), kNames.end(), [&](std::string_view n) { return d.has(n); });
  if (name == kNames.end()) d.refuse();
  return static_cast<Word>(name - kNames.begin()) & kOutcomes;
}

/// The table that joins `table` with the third input, as .AND, .OR or .XOR says.
Word joined(const Decoder& d, Word table) {
  return (d.has("OR") ? table | kThird : d.has("XOR") ? table ^ kThird : table & kThird) & 0xff;
}

/// The results are the comparison and its opposite, each joined with one more predicate. `low_words` is the outcome
/// below the words that are compared, where the instruction has found that itself.
void emit_comparison(Decoder& d, Action comparison, std::array<Flag, 2> results, std::optional<Flag> low_words = {}) {
  const Condition other = d.condition();
  const bool extended = d.has("EX") || low_words;
  comparison.kind = Action::Kind::comparison;
  if (other.always() && !d.has("OR") && !d.has("XOR") && !extended && results[1] == kFlagSink) {
    comparison.flag_results[0] = results[0];
    return d.emit(comparison);
  }
  const auto emit_into = [&](Flag scratch, Word mode) {
    comparison.flag_results[0] = scratch;
    comparison.mode = mode;
    d.emit(comparison);
  };
  const Word mode = comparison.mode;
  emit_into(kScratchA, extended ? mode & ~kEqual : mode);
  if (extended) {  // the high words decide, unless they are equal
    emit_into(kScratchB, kEqual);
    d.emit({.run = combine,
            .conditions = {Condition{kScratchA}, {kScratchB}, low_words ? Condition{*low_words} : d.condition()},
            .flag_results = {kScratchA, kFlagSink},
            .mode = kFirst | (kSecond & kThird)});
  }
  const bool flags_nans = (d.has("MIN") || d.has("MAX")) && results[1] != kFlagSink;
  if (flags_nans) emit_into(kScratchB, (mode & ~kOutcomes) | kUnordered);
  const Word opposite = joined(d, flags_nans ? kSecond : ~kFirst);
  d.emit({.run = combine,
          .conditions = {Condition{kScratchA}, {flags_nans ? kScratchB : kTrue}, other},
          .flag_results = results,
          .mode = joined(d, kFirst) | opposite << 8});
}

void compare_pairs(Decoder& d, std::array<Flag, 2> results) {
  const SourcePair a = d.integer_pair();
  const SourcePair b = d.integer_pair();
  const Word outcomes = outcomes_of(d);
  d.emit({.run = compare<order_unsigned, 2>,
          .kind = Action::Kind::comparison,
          .linear = true,
          .flag_results = {kScratchC, kFlagSink},
          .mode = outcomes | kTypicalCount,
          .sources = {a[0], b[0]}});
  const Action::Run run = d.has("U64") ? compare<order_unsigned, 2> : compare<order_signed, 2>;
  emit_comparison(d, {.run = run, .linear = true, .mode = outcomes, .sources = {a[1], b[1]}}, results, kScratchC);
}

void decode_compare_integers(Decoder& d) {
  const std::array<Flag, 2> results = {d.flag_result(), d.flag_result()};
  if (d.has("S64") || d.has("U64")) return compare_pairs(d, results);
  Action action{.run = d.has("U32") ? compare<order_unsigned, 2> : compare<order_signed, 2>,
                .linear = true,
                .mode = outcomes_of(d)};
  for (int side = 0; side < 2; ++side) {
    if (!d.has("EX")) action.mode |= typical_of_integers(d.peek());
    action.sources[side] = d.integer();
  }
  if (!d.has("EX"))
    (d.has("U32") ? compile_in_outcomes<Word, 1, 2, 3, 4, 5, 6> : compile_in_outcomes<int, 1, 2, 3, 4, 5, 6>)(action);
  emit_comparison(d, action, results);
}

Action compare_singles(Decoder& d) {
  Action action{.run = compare<order_singles, 2>,
                .mode = outcomes_of(d) | kTypicalReal | d.bit_if("FTZ", kFlushed),
                .sources = {d.single(), d.single()}};
  compile_in_outcomes<float, 1, 2, 3, 4, 6, 9, 11, 12, 13, 14>(action);
  return action;
}

void decode_compare_singles(Decoder& d) {
  const std::array<Flag, 2> results = {d.flag_result(), d.flag_result()};
  emit_comparison(d, compare_singles(d), results);
}

void decode_compare_doubles(Decoder& d) {
  const std::array<Flag, 2> results = {d.flag_result(), d.flag_result()};
  const SourcePair a = d.double_pair();
  const SourcePair b = d.double_pair();
  emit_comparison(d,
                  {.run = d.has("MIN") || d.has("MAX") ? compare<order_extremes, 4> : compare<order_doubles, 4>,
                   .mode = outcomes_of(d) | kTypicalReal,
                   .sources = {a[0], b[0], a[1], b[1]}},
                  results);
}

/// Leaves the outcome of each half, joined with one more predicate, in kScratchA and kScratchB.
void compare_halves(Decoder& d) {
  if (d.has("FTZ") && d.has("BF16_V2")) d.refuse();
  const std::array<Halves, 2> operands = {d.halves(), d.halves()};
  const Word mode = outcomes_of(d) | kTypicalHalf | d.bit_if("BF16_V2", kOfBf16) | d.bit_if("FTZ", kFlushed) |
                    (operands[0].order == Halves::kOneSingle ? kFirstIsSingle : 0) |
                    (operands[1].order == Halves::kOneSingle ? kSecondIsSingle : 0);
  const Condition other = d.condition();
  for (int half = 0; half < 2; ++half) {
    const auto flag = static_cast<Flag>(kScratchA + half);
    const auto alone = [&](const Halves& operand) {
      if (operand.order == Halves::kOneSingle) return operand.source;
      const Word mask = 0xffffU << 16 * (operand.order >> half & 1);
      return Source{operand.source.slot, operand.source.keep & mask, operand.source.flip & mask};
    };
    d.emit({.run = compare<order_halves, 2>,
            .kind = Action::Kind::comparison,
            .flag_results = {flag, kFlagSink},
            .mode = mode,
            .sources = {alone(operands[0]), alone(operands[1])}});
    d.emit({.run = combine,
            .conditions = {Condition{flag}, {}, other},
            .flag_results = {flag, kFlagSink},
            .mode = joined(d, kFirst)});
  }
}

void decode_compare_halves(Decoder& d) {
  const std::array<Flag, 2> results = {d.flag_result(), d.flag_result()};
  compare_halves(d);
  d.emit({.run = combine,
          .conditions = {Condition{kScratchA}, {kScratchB}},
          .flag_results = results,
          .mode = kFirst | kSecond << 8});
}

Word set_halves(Lane in) { return (in.p ? in.mode : 0) | (in.q ? in.mode << 16 : 0); }

void decode_set_halves(Decoder& d) {
  const Slot result = d.result();
  compare_halves(d);
  d.emit({.run = lanewise<set_halves, 0, 2>,
          .conditions = {Condition{kScratchA}, {kScratchB}},
          .results = {result, kSink},
          .mode = d.has("BF") ? compared_format(d.bit_if("BF16_V2", kOfBf16)).encode(1) : 0xffff});
}

void decode_check_division(Decoder& d) {
  d.emit({.run = check_division,
          .kind = Action::Kind::comparison,
          .flag_results = {d.flag_result(), kFlagSink},
          .mode = kLess,
          .sources = {d.single(), d.single()}});
}

Word pick(Lane in) { return in.p ? in.a : in.b; }

void select(const Action& action, Registers& registers, LaneMask active) {
  const Truth truth = registers.test(action.conditions[0]);
  const LaneMask known =
      truth.known & blend(truth.bits, registers.known(action.sources[0].slot), registers.known(action.sources[1].slot));
  lanewise<pick, 2, 1>(action, registers, active);
  registers.set_known(action.results[0], known, active);
}

Action selection(Slot result, const Source& a, const Source& b, Condition condition) {
  return {.run = {select, &kLaneKernel<pick, 2, 1>},
          .kind = Action::Kind::selection,
          .conditions = {condition},
          .results = {result, kSink},
          .sources = {a, b}};
}

template <Source (Decoder::*Read)()>
void decode_select(Decoder& d) {
  const Slot result = d.result();
  const SourcePair sources = {(d.*Read)(), (d.*Read)()};
  d.emit(selection(result, sources[0], sources[1], d.condition()));
}

void decode_select_integers(Decoder& d) {
  if (!d.has("64")) return decode_select<&Decoder::integer>(d);
  const std::array<Slot, 2> results = d.result_pair();
  const std::array<SourcePair, 2> sources = {d.integer_pair(), d.integer_pair()};
  const Condition condition = d.condition();
  for (int word = 0; word < 2; ++word) d.emit(selection(results[word], sources[0][word], sources[1][word], condition));
}

void decode_set_single(Decoder& d) {
  const Slot result = d.result();
  emit_comparison(d, compare_singles(d), {kScratchB, kFlagSink});
  d.emit(selection(result, Source::immediate(d.has("BF") ? from_single(1) : ~Word{0}), {}, {kScratchB}));
}

bool test_bits(Lane in) { return in.a != 0; }

Action bit_to_flag(Flag flag, const Source& source, int bit) {
  return {.run = lanewise<test_bits, 1>,
          .flag_results = {flag, kFlagSink},
          .sources = {Source{.slot = source.slot, .keep = Word{1} << bit, .flip = source.flip & Word{1} << bit}}};
}

void decode_predicate_logic(Decoder& d) {
  Action action{.run = combine, .flag_results = {d.flag_result(), d.flag_result()}};
  for (int index = 0; index < 3; ++index) {
    if (d.at_predicate()) {
      action.conditions[index] = d.condition();
    } else {  // R0.SIGN
      action.conditions[index].flag = static_cast<Flag>(kScratchA + index);
      d.emit(bit_to_flag(action.conditions[index].flag, d.integer(), 31));
    }
  }
  action.mode = d.integer().flip & 0xff;
  action.mode |= d.integer().flip << 8;
  d.emit(action);
}

int first_flag(const Decoder& d) { return d.instruction.opcode[0] == 'U' ? kFirstUniformPredicate : kFirstPredicate; }

/// The predicates P0 to P6 that the last operand names; all, if there is none.
Word predicate_mask(Decoder& d) {
  const Source mask = d.at_end() ? Source::immediate(~Word{0}) : d.integer();
  if (mask.slot != kZero) d.refuse();
  return mask.flip & 0x7f;
}

void decode_register_to_predicates(Decoder& d) {
  d.take();
  const auto first = static_cast<int>(8 * first_byte_of(d.peek()));
  const Source source = d.integer();
  for_each_lane(predicate_mask(d),
                [&](int bit) { d.emit(bit_to_flag(static_cast<Flag>(first_flag(d) + bit), source, first + bit)); });
  // The guard may be among them, and must hold for all.
  std::stable_partition(d.actions.begin(), d.actions.end(),
                        [](const Action& each) { return each.flag_results[0] != each.guard.flag; });
}

Word insert_flag(Lane in) { return blend(in.mode, all_or_none(in.p), in.a); }

void decode_predicates_to_register(Decoder& d) {
  const Slot result = d.result();
  d.take();
  const int first = d.has("B1") ? 8 : d.has("B2") ? 16 : d.has("B3") ? 24 : 0;
  d.emit(move(result, d.at_end() ? Source{} : d.integer()));
  for_each_lane(predicate_mask(d), [&](int bit) {
    d.emit({.run = lanewise<insert_flag, 1, 1>,
            .conditions = {Condition{static_cast<Flag>(first_flag(d) + bit)}},
            .results = {result, kSink},
            .mode = Word{1} << (first + bit),
            .sources = {Source{result}}});
  });
}

}  // namespace

std::span<const Semantics> predicate_semantics() {
  static const std::string relations = "F LT EQ LE GT NE GE T AND OR XOR ";
  static const std::string of_integers = relations + "S32 U32 S64 U64 EX";
  static const std::string of_reals = relations + "NUM NAN LTU EQU LEU GTU NEU GEU ";
  static const std::string of_singles = of_reals + "FTZ BF";
  static const std::string of_doubles = of_reals + "MIN MAX";
  static const std::string of_halves = of_singles + " BM BF16_V2";
  static const auto kTable = std::to_array<Semantics>({
      {"ISETP", decode_compare_integers, of_integers},
      {"FSETP", decode_compare_singles, of_singles},
      {"DSETP", decode_compare_doubles, of_doubles},
      {"HSETP2", decode_compare_halves, of_halves, kHalfSelectors},
      {"HSET2", decode_set_halves, of_halves, kHalfSelectors},
      {"FSET", decode_set_single, of_singles},
      {"FCHK", decode_check_division},
      {"SEL", decode_select_integers, "64"},
      {"FSEL", decode_select<&Decoder::single>},
      {"PLOP3", decode_predicate_logic, "LUT", "SIGN"},
      {"R2P", decode_register_to_predicates, "", "B0 B1 B2 B3"},
      {"UR2UP", decode_register_to_predicates, "", "B0 B1 B2 B3"},
      {"P2R", decode_predicates_to_register, "B0 B1 B2 B3"},
      {"UP2UR", decode_predicates_to_register, "B0 B1 B2 B3"},
  });
  return kTable;
}

}  // namespace smsp::exec
