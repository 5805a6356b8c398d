// An instruction as the model sees it: only what timing needs.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "arch/arch.hpp"
#include "timing/sm/base/memory_op.hpp"

namespace smsp {

inline constexpr std::uint8_t kNoPipe = kMostPipes;
inline constexpr int kOperandSlots = 3;
inline constexpr int kLatches = 2 * kOperandSlots * kMostBanks;
inline constexpr int kLongestStall = 63;

// The queues that are not a pipe's own. Both are the load/store queue, under the two names that its throttle has.
inline constexpr std::uint8_t kSharedQueue = kMostPipes;
inline constexpr std::uint8_t kGlobalQueue = kMostPipes + 1;
inline constexpr std::uint8_t kNoQueue = kMostPipes + 2;

/// The math pipes that an instruction waits for and holds.
struct PipeClaim {
  std::array<std::uint8_t, 2> pipes{kNoPipe, kNoPipe};
  bool either = false;  ///< one of the two will do, the first for choice
  std::uint8_t blocked = kNoPipe;
  std::array<std::uint16_t, 2> cycles{};
  std::uint16_t blocked_cycles = 0;
};

/// The two lists on which a warp waits before an instruction: its pipes', or its queue's and that of all queues.
struct WaitingLists {
  static constexpr std::uint8_t kNeeding = 0;
  static constexpr std::uint8_t kChoosing = kNeeding + kNoPipe + 1;
  static constexpr std::uint8_t kQueues = kChoosing + kNoPipe + 1;
  static constexpr std::uint8_t kCount = kQueues + kNoQueue + 1;

  std::array<std::uint8_t, 2> numbers{kNoPipe, kNoPipe};

  static WaitingLists of(const PipeClaim& claim, std::uint8_t queue) {
    WaitingLists lists{queue == kNoQueue ? claim.pipes : std::array{queue, kNoQueue}};
    for (std::uint8_t& number : lists.numbers)
      number += queue != kNoQueue ? kQueues : claim.either ? kChoosing : kNeeding;
    return lists;
  }
};

/// Where a general register starts in a table with an entry for each warp slot. The first row is nobody's.
using RegisterRow = std::uint16_t;
inline constexpr RegisterRow kNoRegister = 0;

struct SourceRead {
  RegisterRow row = kNoRegister;
  std::uint8_t bank = 0;
  std::uint8_t slot = 0;
  std::uint8_t latch = 0;
  std::int8_t forgets = -1;        ///< a mask that empties the latch after the read: -1, or 0 with a reuse flag
  bool bypassed = true;            ///< may be taken from a result on its way to the bank
  bool repeated = false;           ///< one read serves this source and the next
  std::uint16_t burst_cycles = 0;  ///< a bit for each in which a burst reads it
};

struct RegisterTraffic {
  static constexpr int kMostReads = 2 * kOperandSlots;

  std::uint8_t count = 0;
  std::uint8_t addend = 0;  ///< how many of them, from the first, are the addend of an IMAD.WIDE
  std::uint8_t dispatches = 1;
  std::uint8_t burst = 0;  ///< the cycles from the start of a burst's window until its last read has ended
  std::uint8_t conflict_hundredths = 0;
  std::array<SourceRead, kMostReads> sources{};
  bool unusual = false;                    ///< needs more than one plain dispatch through the latches
  RegisterRow first_result = kNoRegister;  ///< of those that a bypass can deliver
  RegisterRow last_result = kNoRegister;
  std::uint8_t written_after = 0;  ///< from its dispatch until they can be read from their banks
  std::uint8_t result_banks = 0;   ///< a mask
  std::uint32_t results = 0;       ///< a bit for each cycle, from its dispatch, in which it holds the result path

  [[nodiscard]] std::span<const SourceRead> reads() const { return {sources.data(), count}; }
};

/// The passage of an instruction whose end a scoreboard counter tracks.
struct Passage {
  std::uint16_t operands = 0;  ///< what a wide source adds before the start
  std::uint16_t interval = 0;
  std::uint16_t read = 0;   ///< from the start
  std::uint16_t write = 0;  ///< from the start
};

/// What a DEPBAR makes the next instruction wait for.
struct CounterBound {
  std::uint8_t counter = 0;
  std::uint8_t most = UINT8_MAX;
  std::uint8_t cleared = 0;  ///< a mask of counters that must be zero
};

struct Op {
  static constexpr std::int32_t kNoConstant = -1;

  Role role = Role::math;
  std::uint8_t stall = 1;
  bool yield = false;
  bool dual = false;
  std::uint8_t wait_mask = 0;
  bool plain = true;       ///< uses only a math pipe and registers
  bool may_block = false;  ///< may have to wait for a constant, or for the tensor core
  std::uint8_t queue = kNoQueue;
  std::uint8_t counted_pipe = kNoPipe;  ///< where it is reported, if it claims no math pipe
  std::uint32_t line = 0;               ///< of the instruction cache, from the program's first
  WaitingLists lists;
  PipeClaim claim;
  RegisterTraffic registers;

  Counters counters;
  bool long_scoreboard = false;
  bool tensor_clock = false;
  Passage passage;
  CounterBound bound;
  std::uint16_t resolve = 0;
  std::int32_t constant_line = kNoConstant;  ///< numbered within the program
  MemoryOp memory;
};

}  // namespace smsp
