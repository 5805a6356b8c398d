// The values that one warp holds, each known or not, lane by lane.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "sass/isa/workload.hpp"

namespace smsp::exec {

using Word = std::uint32_t;
using LaneMask = std::uint32_t;
using LaneWords = std::array<Word, kWarpLanes>;

inline constexpr LaneMask kAllLanes = ~LaneMask{0};

/// A table, since a loop over it vectorises where shifts by the lane do not.
inline constexpr LaneWords kLaneBit = [] {
  LaneWords bits{};
  for (int lane = 0; lane < kWarpLanes; ++lane) bits[lane] = 1U << lane;
  return bits;
}();

constexpr LaneMask all_or_none(bool all) { return -static_cast<LaneMask>(all); }
constexpr Word blend(Word mask, Word inside, Word outside) { return outside ^ ((inside ^ outside) & mask); }
constexpr int first_lane(LaneMask lanes) { return std::countr_zero(lanes) % kWarpLanes; }

template <typename Visit>
void for_each_lane(LaneMask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

/// Aligned, so that no vector lies across two cache lines.
struct alignas(64) Row {
  LaneWords words;
};

[[gnu::always_inline]] inline void blend_lanes(Word* __restrict row, const Word* __restrict words, LaneMask lanes) {
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    row[lane] = blend(all_or_none((lanes & kLaneBit[lane]) != 0), words[lane], row[lane]);
  }
}

[[gnu::always_inline]] inline bool are_alike(const LaneWords& words) {
  if (words.front() != words.back()) return false;  // which settles it for nearly all that differ
  Word differences = 0;
  for (const Word word : words) differences |= word ^ words[0];
  return differences == 0;
}

/// Well-mixed bits that stand in for data which nobody knows.
constexpr Word scramble(Word x) {
  x = (x + 0x9e3779b9U) * 0x85ebca6bU;
  x = (x ^ x >> 15) * 0xc2b2ae35U;
  return x ^ x >> 16;
}

/// All register files but the predicates, numbered in one row.
enum Slot : std::uint16_t {
  kZero,
  kUnknown,  ///< zero, and not known
  kMissing,  ///< zero, and not known for want of an argument
  kSink,
  kThreadX,
  kThreadY,
  kThreadZ,
  kBlockX,
  kBlockY,
  kBlockZ,
  kLane,
  kWarp,
  kLaneEqual,
  kLanesBelow,
  kLanesUpTo,
  kThreadInGrid,
  kRank,  ///< of the block in its cluster
  kSm,
  kVirtualId,
  kMbarrierState,  ///< what the last arrival found: the parity of its phase, in the top bit
  kFirstBarrier,
  kFirstUniform = kFirstBarrier + 16,
  kFirstGeneral = kFirstUniform + 80,
  kSlots = kFirstGeneral + 256,
};

/// All predicate registers, numbered in one row.
enum Flag : std::uint8_t {
  kFirstPredicate = 0,
  kFirstUniformPredicate = 8,
  kTrue = 16,
  kFlagSink,
  kSwapped,  ///< the lanes whose last compare-and-swap in shared memory succeeded
  kScratchA,
  kScratchB,
  kScratchC,
  kFlags,
};

/// A predicate. Where it is not known, `bits` is a guess: a well-founded one in the lanes of `likely`, and arbitrary
/// elsewhere.
struct Truth {
  LaneMask bits = 0;
  LaneMask known = kAllLanes;
  LaneMask likely = kAllLanes;  ///< includes `known`

  static Truth of(LaneMask bits, LaneMask known) { return {bits, known, known}; }
  /// The lanes that run an instruction with this guard. A lane whose guard is an arbitrary guess runs it.
  [[nodiscard]] LaneMask passing() const { return bits | ~likely; }
  bool operator==(const Truth&) const = default;
};

/// A register as an operand. An immediate is kZero with its bits in `flip`.
struct Source {
  Slot slot = kZero;
  Word keep = ~Word{0};
  Word flip = 0;
  Word plus = 0;

  static Source immediate(Word value) { return {.flip = value}; }
  [[nodiscard]] Word apply(Word value) const { return ((value & keep) ^ flip) + plus; }
  [[nodiscard]] bool changes_nothing() const { return (~keep | flip | plus) == 0; }
};

struct Condition {
  Flag flag = kTrue;
  bool inverted = false;

  [[nodiscard]] bool always() const { return flag == kTrue && !inverted; }
};

inline constexpr Condition kNever{kTrue, true};

class FollowedMemory;

class Registers {
 public:
  /// A word of local memory.
  struct Spill {
    LaneWords words{};
    LaneMask known = 0;

    bool operator==(const Spill&) const = default;
  };

  /// Only `slots` are ever touched. They ascend, start with all the special registers, and must outlive it.
  /// All start as zero.
  Registers(std::span<const Slot> slots, LaneMask lanes);
  /// For a warp that knows every value. Each slot always has all its lanes in its row, so that loops over lanes can
  /// work on the rows themselves, and none but kZero counts as uniform. The rows are in the order of the slots, and
  /// `spare_rows` more follow.
  static Registers dense(std::span<const Slot> slots, int spare_rows);

  [[nodiscard]] LaneMask known(Slot slot) const { return headers_[slot].known; }
  /// Whether all lanes hold the same, which is then computed once.
  [[nodiscard]] bool uniform(Slot slot) const { return headers_[slot].uniform; }
  [[nodiscard]] Word scalar(Slot slot) const { return headers_[slot].scalar; }
  [[nodiscard]] Word word(Slot slot, int lane) const { return uniform(slot) ? scalar(slot) : row(slot)[lane]; }
  [[nodiscard]] Word read(const Source& source, int lane) const { return source.apply(word(source.slot, lane)); }
  const LaneWords& lanes(Slot slot) {
    Header& header = headers_[slot];
    if (!header.spread) rows_[header.row].words.fill(header.scalar);
    header.spread = true;
    return rows_[header.row].words;
  }
  [[gnu::always_inline]] void read(const Source source, LaneWords& into) const {
    if (uniform(source.slot)) return into.fill(source.apply(scalar(source.slot)));
    const Word* __restrict const words = row(source.slot).data();
    for (int lane = 0; lane < kWarpLanes; ++lane) into[lane] = source.apply(words[lane]);
  }

  // Only for dense registers.
  [[nodiscard]] LaneWords& row_of(Slot slot) { return rows_[headers_[slot].row].words; }
  [[nodiscard]] Row* rows() { return rows_.data(); }
  [[nodiscard]] Truth* flags() { return flags_.data(); }

  void write(Slot slot, Word value, LaneMask known, LaneMask active) {
    if ((alive & ~active) == 0 && !is_dense_) {
      headers_[slot].hold(value, known);
    } else if (slot != kSink) {
      write_some_lanes(slot, value, known, active);
    }
  }
  void write(Slot slot, const LaneWords& words, LaneMask known, LaneMask active);
  /// The same, for code that already runs in the widest vectors.
  [[gnu::always_inline]] void write_inline(Slot slot, const LaneWords& words, LaneMask known, LaneMask active) {
    if (slot == kSink) return;
    Header& header = headers_[slot];
    LaneWords& row = rows_[header.row].words;
    if ((alive & ~active) != 0) {
      lanes(slot);
      blend_lanes(row.data(), words.data(), active);
      known = blend(active, known, header.known);
    } else {
      row = words;
    }
    if (is_dense_) return;
    header.scalar = row[0];
    header.known = known;
    header.uniform = are_alike(row);
    header.spread = true;
  }
  void set_known(Slot slot, LaneMask known, LaneMask lanes) {
    headers_[slot].known = blend(lanes, known, headers_[slot].known);
  }

  [[nodiscard]] Truth test(Condition condition) const {
    Truth truth = flags_[condition.flag];
    truth.bits ^= all_or_none(condition.inverted);
    return truth;
  }
  void write(Flag flag, const Truth& truth, LaneMask active) {
    Truth& old = flags_[flag];
    old = {blend(active, truth.bits, old.bits), blend(active, truth.known, old.known),
           blend(active, truth.likely, old.likely)};
  }
  void forget(Flag flag, LaneMask lanes) { flags_[flag].known &= ~lanes; }

  /// Whether a slot has the same words as in `other`.
  [[nodiscard]] bool holds_as(const Registers& other, Slot slot) const;
  /// Adds `times` over what each word has grown by since `earlier`.
  void extrapolate(const Registers& earlier, Word times);
  bool operator==(const Registers& other) const;

  LaneMask alive;               ///< lanes that have not exited
  std::map<Word, Spill> stack;  ///< local memory by address, as far as it is followed

  // These say where the warp runs, and never change.
  FollowedMemory* memory = nullptr;
  Word rank = 0;
  int warp_in_cluster = 0;
  Word stand_ins = ~Word{0};  ///< a mask: with none, an address from unknown data stays at the start of its buffer

 private:
  struct alignas(16) Header {
    Word scalar = 0;
    LaneMask known = kAllLanes;
    bool uniform = true;
    bool spread = false;  ///< its row is up to date
    std::uint16_t row = 0;

    void hold(Word value, LaneMask known_lanes) {
      scalar = value;
      known = known_lanes;
      uniform = true;
      spread = false;
    }
  };

  [[nodiscard]] const LaneWords& row(Slot slot) const { return rows_[headers_[slot].row].words; }
  void write_some_lanes(Slot slot, Word value, LaneMask known, LaneMask active);

  bool is_dense_ = false;
  std::span<const Slot> slots_;
  std::vector<Header> headers_;
  std::vector<Row> rows_;  ///< few, since looking ahead copies them often
  std::array<Truth, kFlags> flags_{};
};

}  // namespace smsp::exec
