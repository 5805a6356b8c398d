// What one warp runs, pulled by the model a few instructions at a time. It never depends on timing.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "sass/isa/workload.hpp"

namespace smsp {

/// How the warp leaves a step.
enum class Flow : std::uint8_t {
  onward,   ///< at no cost: falls through, or starts the next iteration of a repeat that has no branch
  jump,     ///< a taken branch, call or return
  diverge,  ///< the active lanes split, and one part goes on
  resume,   ///< these lanes wait or end, and the warp goes on with others that it had set aside
  exit,     ///< the warp ends
};

/// What a step does to an mbarrier or to the cluster barrier, or the direction of a bulk copy.
enum class Signal : std::uint8_t {
  none,
  init,     ///< `count` arrivals end a phase
  arrive,   ///< `count` arrivals (perhaps none), after expecting `bytes` more
  wait,     ///< blocks until the phase of parity `count` has ended, or else `bytes` phases, if that is not zero
  pay,      ///< `bytes` come from a shared memory and are paid to the mbarrier
  copy_in,  ///< as `pay`, from `count` lines of global memory; with no `bytes`, as many as the mbarrier expects
  copy_out,
  prefetch,  ///< into L2
  cluster_arrive,
  cluster_wait,
};

/// Whose mbarrier hears of what a block receives: its own, or that of the first or the second block of its pair.
enum class Payee : std::uint8_t { receiver, even, odd };

constexpr int rank_of_payee(Payee payee, int receiver) {
  return payee == Payee::receiver ? receiver : (receiver & ~1) + (payee == Payee::odd ? 1 : 0);
}

/// One 128-byte line of an access, and which of its four sectors are wanted.
struct LineAccess {
  std::uint64_t line : 60;  ///< address / 128
  std::uint64_t sectors : 4;

  bool operator==(const LineAccess&) const = default;
};

/// The instructions first to last, in program order. All details are the last one's, so a step ends at every
/// instruction for which `ends_step` holds. A step may end elsewhere too. Details that do not apply are zero.
struct Step {
  struct Details {
    std::uint32_t lanes = 0;  ///< the mask of active lanes whose guard holds
    Flow flow = Flow::onward;
    Signal signal = Signal::none;
    Payee payee = Payee::receiver;
    bool drops = false;                 ///< the arrivals are not waited for in later phases
    bool starts_odd = false;            ///< a new mbarrier, as if its first phase had ended
    bool in_shared_window = false;      ///< a generic address that lies in shared memory
    std::optional<MemoryLevel> level;   ///< served there, with no cache lookup; `lines` then only give the size
    std::uint8_t line_count = 0;        ///< global and local memory
    std::uint8_t ideal_wavefronts = 0;  ///< what `wavefronts` would be with no bank conflict
    std::uint8_t idle_lanes = 0;        ///< alive, but set aside by a branch; it does not affect the timing
    std::uint16_t wavefronts = 0;       ///< passes over the shared-memory or L1 banks; LDC: distinct addresses
    std::uint32_t barrier = 0;          ///< a block barrier's number, or an mbarrier's shared address
    std::uint32_t count =
        0;  ///< BAR: threads (0: the block); NANOSLEEP: nanoseconds; tcgen05.mma: its descriptor; or see Signal
    std::uint32_t bytes = 0;
    std::uint32_t sectors = 0;   ///< of a bulk copy, in global memory
    std::uint16_t ranks = 0;     ///< a mask of the cluster's blocks that it reaches; none: only its own
    std::uint16_t arrivals = 0;  ///< that end a phase, for an mbarrier that plain stores have set up

    bool operator==(const Details&) const = default;
  };

  std::uint32_t first = 0;
  std::uint32_t last = 0;
  Details details;
  std::array<LineAccess, kWarpLanes> lines;  ///< only the first `line_count` mean anything

  [[nodiscard]] std::span<const LineAccess> touched() const { return {lines.data(), details.line_count}; }
  bool operator==(const Step& other) const {
    return first == other.first && last == other.last && details == other.details &&
           std::equal(lines.begin(), lines.begin() + details.line_count, other.lines.begin());
  }
};

class Path {
 public:
  virtual ~Path() = default;

  /// Overwrites `step` with the next one. Not called again after Flow::exit.
  virtual void next(Step& step) = 0;

  /// How many times over, at most `limit`, the coming steps are exactly `period`. Does not move the cursor.
  /// `period` is the steps most recently handed out. Too low an answer costs only speed.
  virtual std::uint64_t repeats(std::span<const Step> period, std::uint64_t limit) = 0;

  /// Moves past `times` periods that `repeats` has just vouched for.
  virtual void skip(std::span<const Step> period, std::uint64_t times) = 0;
};

}  // namespace smsp
