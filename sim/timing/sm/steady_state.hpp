// Skips a steady state exactly. A quick signature is taken at every lap. When one recurs, the whole state and every
// warp's steps are recorded until the state recurs too. Then, for as many periods as all paths vouch for, the counts
// are multiplied and nothing else changes.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "timing/sm/blocks.hpp"

namespace smsp {

class SteadyState {
 public:
  /// A run whose counts would pass what 64 bits hold.
  struct Endless {};

  SteadyState(SmContext& sm, std::span<SubPartition> sub_partitions, const Blocks& blocks)
      : sm_(sm), sub_partitions_(sub_partitions), blocks_(blocks) {}

  /// Call between two cycles, when Laps::due. `now` is the later one.
  void look(Cycle now);
  /// Ends a recording that has grown too long.
  void give_up();

  /// The tallies of the skipped periods.
  [[nodiscard]] const Counts& skipped() const { return skipped_; }

  static constexpr std::size_t kMostSteps = 1 << 16;

 private:
  /// Charges all cycles before `now`, so that the counts and the description are those of one moment.
  void settle(Cycle now);
  [[nodiscard]] std::vector<std::int64_t> describe(Cycle now) const;
  void begin_recording(Cycle now);
  void stop_recording();
  /// Skip after skip means an inner loop. The search then records on, for a period that gains more: the outer loop's.
  [[nodiscard]] bool seeks_outer_loop() const { return skips_ >= enough_skips_; }
  void skip(Cycle now);

  SmContext& sm_;
  std::span<SubPartition> sub_partitions_;
  const Blocks& blocks_;

  std::unordered_map<std::uint64_t, std::uint64_t> seen_;  ///< the lap of each signature in this search
  std::uint64_t laps_ = 0;                                 ///< counts from the start of the latest recording
  std::uint64_t resume_at_ = 0;                            ///< after a failure, the search rests until this many issues
  std::uint64_t rest_ = 0;
  std::uint64_t skips_ = 0;
  std::uint64_t enough_skips_ = 4;
  std::uint64_t last_gain_ = 0;

  std::uint64_t signature_ = 0;       ///< the one that recurred
  std::uint64_t signature_laps_ = 0;  ///< the laps after which it recurred
  Cycle began_ = 0;
  int comparisons_ = 0;
  std::vector<std::int64_t> state_;
  Counts counts_;  ///< when the recording began

  Counts skipped_;
};

}  // namespace smsp
