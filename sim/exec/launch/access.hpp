// From the addresses of a warp's lanes to wavefronts, lines and sectors.
#pragma once

#include "exec/launch/side_effect.hpp"

namespace smsp::exec {

inline constexpr std::uint64_t kLineBytes = 128;
inline constexpr std::uint64_t kSectorBytes = 32;

using LaneAddresses = std::array<std::uint64_t, kWarpLanes>;

/// Sets the step's wavefronts: the passes over 32 banks of 4 bytes that the access takes.
void count_wavefronts(const LaneAddresses& addresses, LaneMask lanes, AccessShape shape, Step& step);

/// Returns the lanes whose compare-and-swap succeeds. In each wavefront that is the first lane of each bank, unless an
/// earlier wavefront has already changed its word.
LaneMask swap_winners(const LaneAddresses& addresses, LaneMask lanes, AccessShape shape);

/// Sets the step's lines, in the order of the lanes that first touch them.
void coalesce(const LaneAddresses& addresses, LaneMask lanes, Step& step);

/// Remembers an instruction's last access. The next one, even in another warp, nearly always has the same pattern at
/// another base address, so its wavefronts and sectors need not be computed again.
class AccessMemo {
 public:
  /// Whether an access has the remembered pattern. `base` is the register that varies by lane, and `kind` what else
  /// must agree.
  [[nodiscard]] bool matches(const LaneWords& base, LaneMask lanes, Word kind) const {
    const Word first = base[first_lane(lanes)];
    Word differences = 0;
    for (int lane = 0; lane < kWarpLanes; ++lane)
      differences |= ((base[lane] - first) ^ offsets_[lane]) & active_[lane];
    return (differences | (lanes ^ lanes_) | (kind ^ kind_)) == 0;
  }
  /// `addresses` and `step` are those of an access that did not match.
  void remember(const LaneWords& base, Word kind, const LaneAddresses& addresses, LaneMask lanes, const Step& step);
  /// Repeats the remembered access, with its first lane at `first`.
  void replay(std::uint64_t first, Step& step) {
    step.details.wavefronts = step_.details.wavefronts;
    step.details.ideal_wavefronts = step_.details.ideal_wavefronts;
    if (step_.details.line_count > 0) replay_lines(first, step);
  }

 private:
  void replay_lines(std::uint64_t first, Step& step);
  void remember_lines(std::uint64_t first, const Step& step);

  LaneWords offsets_{};  ///< of the base, from the first lane
  LaneWords active_{};   ///< all ones in `lanes_`
  LaneMask lanes_ = 0;
  Word kind_ = 0;
  LaneAddresses distances_{};  ///< from the first lane
  std::uint64_t phase_ = 0;    ///< where in its line the first lane was, for the lines of `step_`
  Step step_;
};

}  // namespace smsp::exec
