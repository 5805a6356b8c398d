#include "exec/values/comparison_guesses.hpp"

#include <cmath>

namespace smsp::exec {
namespace {

/// Unknown data is taken to be an ordinary number, for which no library routine leaves its fast path.
constexpr double kOrdinaryReal = 0.75;
constexpr Word kOrdinaryCount = 2;

constexpr LaneMask kEvenLanes = 0x55555555;

/// Ordinary data falls on both sides of a threshold of this size, such as the one at which tanhf changes its formula.
bool splits_ordinary_numbers(Word threshold) {
  const float size = std::abs(std::bit_cast<float>(threshold));
  return size >= 0.25F && size <= 2;
}

/// Whether an integer is tested for being one that the thread has worked out, such as its position. A kernel looks for
/// those since they occur, unlike the special values that an immediate or a parameter gives.
bool looks_for_match(Word mode, Slot known) {
  const Word outcomes = mode & kOutcomes;
  return (mode & (kTypicalReal | kTypicalHalf)) == 0 && (outcomes == kEqual || outcomes == (kLess | kGreater)) &&
         known >= kFirstGeneral;
}

/// Of a double, the high word.
Word ordinary_operand(Word mode, bool is_double) {
  if ((mode & kTypicalHalf) != 0) return compared_format(mode).encode(kOrdinaryReal);
  if ((mode & kTypicalReal) == 0) return kOrdinaryCount;
  return is_double ? high_word(std::bit_cast<Wide>(kOrdinaryReal)) : from_single(kOrdinaryReal);
}

}  // namespace

/// An integer that is compared with a huge immediate is a float's bits. Any other is a count or an index.
Word typical_of_integers(const Operand& operand) {
  const bool is_huge = operand.kind == OperandKind::integer &&
                       std::abs(std::int64_t{as_signed(static_cast<Word>(operand.value))}) >= 0xfffff;
  return is_huge ? kTypicalReal : kTypicalCount;
}

[[gnu::noinline]] void guess_comparison(const Action& action, Registers& registers, LaneMask unknown, Order order,
                                        int sources) {
  const Flag flag = action.flag_results[0];
  const int lane = first_lane(unknown);
  const auto is_known = [&](int side) {
    return (registers.known(action.sources[side].slot) & registers.known(action.sources[side + 2].slot) &
            kLaneBit[lane]) != 0;
  };
  if (sources == 2 && (action.mode & (kTypicalReal | kTypicalHalf)) == kTypicalReal && is_known(1) &&
      splits_ordinary_numbers(registers.read(action.sources[1], lane))) {
    const auto lanes_if = [&](Word outcome, LaneMask lanes) { return (action.mode & outcome) != 0 ? lanes : 0; };
    return registers.write(flag, {lanes_if(kLess, kEvenLanes) | lanes_if(kGreater, ~kEvenLanes), 0}, unknown);
  }
  Word likely_outcomes = kLess | kGreater;
  if ((action.mode & (kTypicalReal | kTypicalCount | kTypicalHalf)) != 0 && (is_known(0) || is_known(1))) {
    likely_outcomes = order(gather<4>(action.mode, [&](int index) {
      if (is_known(index % 2)) return registers.read(action.sources[index], lane);
      return index >= sources - 2 ? ordinary_operand(action.mode, sources == 4) : 0;
    }));
    if (likely_outcomes == kEqual) likely_outcomes = kLess | kGreater;
  }
  if (is_known(0) != is_known(1) && looks_for_match(action.mode, action.sources[is_known(0) ? 0 : 1].slot))
    likely_outcomes = kLess | kEqual | kGreater;
  const Word holding = likely_outcomes & action.mode;
  registers.write(flag, {all_or_none(holding != 0), 0, all_or_none(holding == 0 || holding == likely_outcomes)},
                  unknown);
}

[[gnu::noinline]] void guess_division(const Action& action, Registers& registers, LaneMask unknown, Order order) {
  LaneMask slow = 0;
  const auto guess_from = [&](const Source& source, Word Lane::*side) {
    const LaneMask lanes = unknown & registers.known(source.slot);
    const bool is_uniform = registers.uniform(source.slot);
    for_each_lane(is_uniform ? lanes & kLaneBit[first_lane(lanes)] : lanes, [&](int lane) {
      Lane in{.a = from_single(kOrdinaryReal), .b = from_single(kOrdinaryReal)};
      in.*side = registers.read(source, lane);
      if (order(in) == kLess) slow |= is_uniform ? lanes : kLaneBit[lane];
    });
  };
  guess_from(action.sources[0], &Lane::a);
  guess_from(action.sources[1], &Lane::b);
  registers.write(action.flag_results[0], {slow, 0, kAllLanes}, unknown);
}

}  // namespace smsp::exec
