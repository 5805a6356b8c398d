// The proof executes two consecutive periods side by side. An action that has the same inputs in both has them in all
// periods. One whose inputs differ must be linear, and then stays predictable until a value wraps or a comparison
// flips.
#include "exec/launch/leap.hpp"

#include <algorithm>
#include <cstdlib>

#include "exec/launch/slice.hpp"
#include "exec/values/lanewise.hpp"

namespace smsp::exec {
namespace {

/// Signed and unsigned words wrap at multiples of this.
constexpr Word kWrapDistance = Word{1} << 31;
/// More than the carries that an addition can bring.
constexpr Word kWrapMargin = 8;
/// The growth of a sum of several such counters still fits a word.
constexpr std::int64_t kSteepestCounter = 1 << 28;

/// Returns for how many periods a value that goes from `first` to `second` in one period neither wraps nor nears zero.
std::uint64_t periods_before_wrap(Word first, Word second) {
  if (first == second) return kForEver;
  const std::int64_t slope = as_signed(second - first);
  const Word above = first % kWrapDistance;
  const Word below = kWrapDistance - above;
  if (std::min(above, below) <= kWrapMargin || std::abs(slope) > kSteepestCounter) return 0;
  return ((slope < 0 ? above : below) - kWrapMargin) / std::abs(slope);
}

std::uint64_t periods_in_lane(const Action& action, const Registers& first, const Registers& second, int lane) {
  std::uint64_t periods = kForEver;
  std::array<Word, 2> sums{};
  for (const Source& source : action.sources) {
    periods = std::min(periods, periods_before_wrap(first.read(source, lane), second.read(source, lane)));
    sums = {sums[0] + first.read(source, lane), sums[1] + second.read(source, lane)};
  }
  const auto difference = [&](const Registers& of) {
    return of.read(action.sources[0], lane) - of.read(action.sources[1], lane);
  };
  return std::min(
      {periods, periods_before_wrap(sums[0], sums[1]), periods_before_wrap(difference(first), difference(second))});
}

std::uint64_t periods_of_action(const Action& action, const Registers& first, const Registers& second, LaneMask lanes) {
  const auto stays = [&](const Source& source) { return first.holds_as(second, source.slot); };
  if (std::all_of(action.sources.begin(), action.sources.end(), stays)) return kForEver;
  if (!action.linear) return 0;
  if (action.flag_results[0] == kFlagSink && action.flag_results[1] == kFlagSink) return kForEver;
  const auto is_known = [&](const Source& source) { return (lanes & ~first.known(source.slot)) == 0; };
  if (!std::all_of(action.sources.begin(), action.sources.end(), is_known)) return 0;
  const auto is_uniform = [&](const Source& source) {
    return first.uniform(source.slot) && second.uniform(source.slot);
  };
  if (std::ranges::all_of(action.sources, is_uniform)) return periods_in_lane(action, first, second, 0);
  std::uint64_t periods = kForEver;
  for_each_lane(lanes, [&](int lane) { periods = std::min(periods, periods_in_lane(action, first, second, lane)); });
  return periods;
}

std::uint64_t periods_of_step(const Plan& plan, const WarpExecutor& earlier, const WarpExecutor& later) {
  Registers first = earlier.registers();
  Registers second = later.registers();
  std::uint64_t periods = kForEver;
  const auto run = [&](std::uint32_t first_action, std::uint32_t end_action) {
    for (const Action& action : std::span(plan.actions).subspan(first_action, end_action - first_action)) {
      periods = std::min(periods, periods_of_action(action, first, second, earlier.active()));
      execute(action, first, earlier.active());
      execute(action, second, earlier.active());
    }
  };
  const Plan::Start start = plan.starts[earlier.pc()];
  const StepEnd& stop = plan.stops[start.stop];
  run(start.first_action, stop.first_action);
  for_each_source(stop.effect, [&](const Source& source) {
    if (!first.holds_as(second, source.slot)) periods = 0;
  });
  run(stop.first_action, stop.end_action);
  return periods;
}

}  // namespace

std::uint64_t periods_alike(const Plan& plan, const WarpExecutor& earlier, const WarpExecutor& later,
                            std::size_t steps) {
  const auto after = [&](std::uint64_t periods) {
    WarpExecutor warp = later;
    warp.extrapolate(earlier, periods);
    return warp;
  };
  if (after(-std::uint64_t{1}) != earlier) return 0;  // more than its counters has changed
  std::uint64_t periods = later.guesses().periods_alike(plan, earlier.guesses());
  WarpExecutor first = earlier;
  WarpExecutor second = later;
  Step step;
  for (std::size_t count = 0; count < steps && periods > 0; ++count) {
    periods = std::min(periods, periods_of_step(plan, first, second));
    first.next(step);
    second.next(step);
  }
  return periods > 0 && second == after(1) ? periods : 0;
}

}  // namespace smsp::exec
