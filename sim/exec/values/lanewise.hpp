// Turns a function of one lane's operands into an action for a warp.
#pragma once

#include <algorithm>
#include <type_traits>

#include "exec/values/action.hpp"
#include "exec/values/vector_width.hpp"

namespace smsp::exec {

using Wide = std::uint64_t;

constexpr Wide join(Word low, Word high) { return Wide{high} << 32 | low; }
constexpr Word low_word(Wide value) { return static_cast<Word>(value); }
constexpr Word high_word(Wide value) { return static_cast<Word>(value >> 32); }
constexpr std::int32_t as_signed(Word value) { return static_cast<std::int32_t>(value); }

/// Bit by bit, the row of a truth table that a, b and c pick.
constexpr Word look_up(Word table, Word a, Word b, Word c) {
  const auto row = [&](int index) { return -(table >> index & 1); };
  const auto pair = [&](int index) { return blend(c, row(index + 1), row(index)); };
  return blend(a, blend(b, pair(6), pair(4)), blend(b, pair(2), pair(0)));
}

/// One lane's operands: an action's sources, its first two conditions and its mode.
struct Lane {
  Word a = 0, b = 0, c = 0, d = 0, e = 0, f = 0;
  bool p = false, q = false;
  Word mode = 0;

  [[nodiscard]] bool has(Word bits) const { return (mode & bits) != 0; }
};

/// A lane's function returns a Word, a Wide for a register pair, a bool for a predicate, or this for all of them.
struct Flagged {
  Wide value = 0;
  bool p = false, q = false;
};

template <typename Result>
inline constexpr int kWordsOf = std::is_same_v<Result, bool>   ? 0
                                : std::is_same_v<Result, Word> ? 1
                                                               : 2;
template <typename Result>
inline constexpr int kFlagsOf = std::is_same_v<Result, bool>      ? 1
                                : std::is_same_v<Result, Flagged> ? 2
                                                                  : 0;

template <int Sources, typename Read>
[[gnu::always_inline]] inline Lane gather(Word mode, Read read) {
  const auto word = [&](int index) { return index < Sources ? read(index) : 0; };
  return {word(0), word(1), word(2), word(3), word(4), word(5), false, false, mode};
}

template <auto Compute, int Sources>
[[gnu::always_inline]] inline void run_each_lane(const Action& action, Registers& registers, LaneMask active,
                                                 LaneMask known, std::array<LaneMask, 2> flags) {
  using Result = decltype(Compute(Lane{}));
  alignas(64) std::array<LaneWords, std::max(Sources, 1)> room;
  std::array<const LaneWords*, 6> inputs{};
  for (int index = 0; index < Sources; ++index) inputs[index] = &registers.lanes(action.sources[index], room[index]);
  const Word mode = action.mode;
  alignas(64) LaneWords low;
  alignas(64) LaneWords high;
  LaneMask p = 0;
  LaneMask q = 0;
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    Lane in = gather<Sources>(mode, [&](int i) { return (*inputs[i])[lane]; });
    in.p = (flags[0] & kLaneBit[lane]) != 0;
    in.q = (flags[1] & kLaneBit[lane]) != 0;
    const Result out = Compute(in);
    if constexpr (std::is_same_v<Result, bool>) {
      p |= all_or_none(out) & kLaneBit[lane];
    } else {
      const Flagged all{out};
      low[lane] = low_word(all.value);
      high[lane] = high_word(all.value);
      p |= all_or_none(all.p) & kLaneBit[lane];
      q |= all_or_none(all.q) & kLaneBit[lane];
    }
  }
  if (kWordsOf < Result >> 0) registers.write_inline(action.results[0], low, known, active);
  if (kWordsOf < Result >> 1) registers.write_inline(action.results[1], high, known, active);
  if (kFlagsOf < Result >> 0) registers.write(action.flag_results[0], Truth::of(p, known), active);
  if (kFlagsOf < Result >> 1) registers.write(action.flag_results[1], Truth::of(q, known), active);
}

template <auto Compute, int Sources, int Conditions>
[[gnu::always_inline]] inline void run_lanes(const Action& action, Registers& registers, LaneMask active) {
  using Result = decltype(Compute(Lane{}));
  LaneMask known = kAllLanes;
  bool uniform = true;
  for (int index = 0; index < Sources; ++index) {
    known &= registers.known(action.sources[index].slot);
    uniform &= registers.uniform(action.sources[index].slot);
  }
  std::array<LaneMask, 2> flags{};
  for (int index = 0; index < Conditions; ++index) {
    const Truth truth = registers.test(action.conditions[index]);
    known &= truth.known;
    flags[index] = truth.bits & active;
    uniform &= flags[index] == 0 || flags[index] == active;
  }
  if (!uniform) return run_each_lane<Compute, Sources>(action, registers, active, known, flags);

  Lane in = gather<Sources>(action.mode,
                            [&](int i) { return action.sources[i].apply(registers.scalar(action.sources[i].slot)); });
  in.p = flags[0] != 0;
  in.q = flags[1] != 0;
  Flagged out{Compute(in)};
  if (std::is_same_v<Result, bool>) out.p = out.value != 0;
  if (kWordsOf < Result >> 0) registers.write(action.results[0], low_word(out.value), known, active);
  if (kWordsOf < Result >> 1) registers.write(action.results[1], high_word(out.value), known, active);
  if (kFlagsOf < Result >> 0) registers.write(action.flag_results[0], Truth::of(all_or_none(out.p), known), active);
  if (kFlagsOf < Result >> 1) registers.write(action.flag_results[1], Truth::of(all_or_none(out.q), known), active);
}

/// Makes any action run in the widest vectors.
template <Action::Run Run>
void vectorised(const Action& action, Registers& registers, LaneMask active) {
  in_widest_vectors<Run, const Action&, Registers&, LaneMask>(action, registers, active);
}

/// Runs `Compute` on the action's first `Sources` sources and `Conditions` conditions: once, if the lanes agree.
template <auto Compute, int Sources, int Conditions = 0>
void lanewise(const Action& action, Registers& registers, LaneMask active) {
  vectorised<run_lanes<Compute, Sources, Conditions>>(action, registers, active);
}

}  // namespace smsp::exec
