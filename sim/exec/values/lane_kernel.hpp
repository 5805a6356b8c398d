// A function of one lane's operands, compiled into a loop over all 32 for each width of vectors. The loop does nothing
// else: where its operands lie has been worked out beforehand, and it takes all of them as known.
#pragma once

#include <type_traits>

#include "exec/values/registers.hpp"
#include "exec/values/vector_width.hpp"

// A result may be one of the sources, but each lane reads only its own words.
#if defined(__clang__)
#define SMSP_LANES_ARE_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define SMSP_LANES_ARE_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace smsp::exec {

using Wide = std::uint64_t;

constexpr Wide join(Word low, Word high) { return Wide{high} << 32 | low; }
constexpr Word low_word(Wide value) { return static_cast<Word>(value); }
constexpr Word high_word(Wide value) { return static_cast<Word>(value >> 32); }
constexpr std::int32_t as_signed(Word value) { return static_cast<std::int32_t>(value); }

/// One lane's operands: an action's sources, its first two conditions and its mode.
struct Lane {
  Word a = 0, b = 0, c = 0, d = 0, e = 0, f = 0;
  bool p = false, q = false;
  Word mode = 0;

  [[nodiscard]] bool has(Word bits) const { return (mode & bits) != 0; }
};

/// A register pair. A loop vectorises better where the two words are never joined.
struct Pair {
  constexpr Pair(Word lower, Word upper) : low(lower), high(upper) {}
  constexpr Pair(Wide value = 0) : Pair(low_word(value), high_word(value)) {}

  Word low;
  Word high;
};

/// A lane's function returns a Word, a Wide or a Pair, a bool for a predicate, or this for all of them.
struct Flagged {
  Pair value;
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

/// What a loop works on.
struct LaneFrame {
  enum Table : std::uint8_t { kRegisters, kImmediates };

  std::array<Row*, 2> tables{};
  Truth* flags = nullptr;
};

/// Where in a frame one instruction's operands lie. Rows are counted in bytes, which saves the loop a shift for each.
struct LaneOperands {
  std::array<std::uint32_t, 6> sources{};
  std::array<std::uint32_t, 2> results{};
  Word mode = 0;
  std::array<LaneFrame::Table, 6> tables{};  ///< of the sources
  std::array<Condition, 2> conditions{};
  std::array<Flag, 2> flag_results{kFlagSink, kFlagSink};
};

struct LaneKernel {
  /// It must write `lanes`, and must not write `kept`.
  using Loop = void (*)(const LaneOperands& operands, const LaneFrame& frame, LaneMask lanes, LaneMask kept);

  std::array<Loop, 3> loops{};  ///< by VectorWidth
  int sources = 0;
  int conditions = 0;
  int words = 0;
  int flags = 0;

  [[nodiscard]] Loop loop() const { return loops[static_cast<int>(vector_width)]; }
};

inline Word* words_at(Row* table, std::uint32_t bytes) {
  return reinterpret_cast<Row*>(reinterpret_cast<std::byte*>(table) + bytes)->words.data();
}

template <auto Compute, int Sources, int Conditions>
void loop_over_lanes(const LaneOperands& operands, const LaneFrame& frame, LaneMask lanes, LaneMask kept) {
  using Result = decltype(Compute(Lane{}));
  std::array<const Word*, 6> inputs{};
  for (int index = 0; index < Sources; ++index) {
    inputs[index] = words_at(frame.tables[operands.tables[index]], operands.sources[index]);
  }
  std::array<LaneMask, 2> flags{};
  for (int index = 0; index < Conditions; ++index) {
    flags[index] = frame.flags[operands.conditions[index].flag].bits ^ all_or_none(operands.conditions[index].inverted);
  }
  std::array<Row, 2> spare;
  const auto result = [&](int index) { return words_at(frame.tables[LaneFrame::kRegisters], operands.results[index]); };
  Word* const low = kept == 0 ? result(0) : spare[0].words.data();
  Word* const high = kept == 0 ? result(1) : spare[1].words.data();
  const Word mode = operands.mode;
  std::array<LaneMask, 2> holds{};
  SMSP_LANES_ARE_INDEPENDENT
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    Lane in = gather<Sources>(mode, [&](int index) { return inputs[index][lane]; });
    in.p = (flags[0] & kLaneBit[lane]) != 0;
    in.q = (flags[1] & kLaneBit[lane]) != 0;
    const Result out = Compute(in);
    if constexpr (std::is_same_v<Result, bool>) {
      holds[0] |= all_or_none(out) & kLaneBit[lane];
    } else {
      const Flagged all{out};
      low[lane] = all.value.low;
      if (kWordsOf<Result> == 2) high[lane] = all.value.high;
      holds[0] |= all_or_none(all.p) & kLaneBit[lane];
      holds[1] |= all_or_none(all.q) & kLaneBit[lane];
    }
  }
  for (int index = 0; index < kWordsOf<Result> && kept != 0; ++index) {
    blend_lanes(result(index), spare[index].words.data(), lanes);
  }
  for (int index = 0; index < kFlagsOf<Result>; ++index) {
    LaneMask& bits = frame.flags[operands.flag_results[index]].bits;
    bits = blend(lanes, holds[index], bits);
  }
}

template <auto Compute, int Sources, int Conditions = 0>
inline constexpr LaneKernel kLaneKernel = {kInEachWidth<loop_over_lanes<Compute, Sources, Conditions>,
                                                        const LaneOperands&, const LaneFrame&, LaneMask, LaneMask>,
                                           Sources, Conditions, kWordsOf<decltype(Compute(Lane{}))>,
                                           kFlagsOf<decltype(Compute(Lane{}))>};

}  // namespace smsp::exec
