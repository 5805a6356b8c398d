// Tells warps that will never end from warps that take long.
#pragma once

#include <cstdint>
#include <optional>

namespace smsp::exec::computing {

/// Warps run in one fixed order. So once they are in a state that they have been in before, with global memory
/// unchanged since, they will go round for ever. A loop that counts its polls never repeats a state, and is given up on
/// after more polls than a GPU makes in ten seconds.
class Watchdog {
 public:
  enum class Verdict : std::uint8_t { none, repeats, polls_too_long };

  /// Call this after each round of turns, with the number of changes so far. `digest` sums up the warps' state.
  template <typename Digest>
  Verdict judge(std::uint64_t changes, std::uint64_t idle_turns, bool any_was_busy, Digest digest) {
    if (changes != changes_) *this = Watchdog(changes);
    idle_turns_ = any_was_busy ? 0 : idle_turns_ + idle_turns;
    if (idle_turns_ > kMostIdleTurns) return Verdict::polls_too_long;
    if (++rounds_ % kRoundsPerLook != 0) return Verdict::none;
    // The state is kept at each power of two, so a cycle of any length is found.
    const std::uint64_t state = digest();
    if (state == kept_) return Verdict::repeats;
    if ((rounds_ & (rounds_ - 1)) == 0) kept_ = state;
    return Verdict::none;
  }

  explicit Watchdog(std::uint64_t changes = 0) : changes_(changes) {}

 private:
  static constexpr std::uint64_t kRoundsPerLook = 256;
  static constexpr std::uint64_t kMostIdleTurns = 1 << 25;

  std::uint64_t changes_;
  std::uint64_t rounds_ = 0;
  std::uint64_t idle_turns_ = 0;
  std::optional<std::uint64_t> kept_;
};

}  // namespace smsp::exec::computing
