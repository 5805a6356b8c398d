#include "exec/launch/executed_path.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "exec/launch/leap.hpp"
#include "smsp/cancel.hpp"

namespace smsp::exec {
namespace {

constexpr std::uint64_t kStepsBetweenCheckpoints = 4096;
constexpr std::uint64_t kFirstProgressCheck = 1 << 16;
constexpr int kLongestIdleLoop = 1024;

/// A warp, and how many steps it has made.
struct Cursor {
  WarpExecutor warp;
  std::uint64_t steps = 0;
};

/// Advances a cursor for as long as its steps repeat a period, and skips many periods at once where that is provable.
class PeriodSkipper {
 public:
  PeriodSkipper(Execution& execution, std::span<const Step> period, Cursor& cursor)
      : execution_(execution), period_(period), cursor_(cursor) {}

  /// Returns the periods passed, at most `limit`. If that is 0, the cursor is left inside a period that differs.
  std::uint64_t advance(std::uint64_t limit) {
    if (++executed_ < periods_between_tries_ || limit < leap_cost_) return execute() ? 1 : 0;
    const WarpExecutor earlier = cursor_.warp;
    if (!execute()) return 0;
    const std::uint64_t periods =
        std::min(periods_alike(execution_.plan, earlier, cursor_.warp, period_.size()), limit - 1);
    execution_.steps_looked_ahead += leap_cost_ * period_.size();
    cursor_.warp.extrapolate(earlier, periods);
    cursor_.steps += periods * period_.size();
    executed_ = 0;
    periods_between_tries_ = periods < periods_between_tries_ ? 2 * periods_between_tries_ : leap_cost_;
    return periods + 1;
  }

 private:
  bool execute() {
    throw_if_cancelled();
    cursor_.steps += period_.size();
    execution_.steps_looked_ahead += period_.size();
    return std::all_of(period_.begin(), period_.end(), [&](const Step& expected) {
      cursor_.warp.next(step_);
      return step_ == expected && step_.details.flow != Flow::exit;
    });
  }

  Execution& execution_;
  std::span<const Step> period_;
  Cursor& cursor_;
  std::uint64_t leap_cost_ = cost_of_leap(period_.size());
  std::uint64_t executed_ = 0;  ///< periods since it last tried to leap
  std::uint64_t periods_between_tries_ = leap_cost_;
  Step step_;
};

class ExecutedPath final : public Path {
 public:
  ExecutedPath(std::shared_ptr<Execution> execution, const WarpInGrid& where)
      : execution_(std::move(execution)), cursor_{{*execution_, where}}, where_(where) {}

  void next(Step& step) override {
    if (++cursor_.steps >= next_check_) check_progress();
    cursor_.warp.next(step);
  }

  std::uint64_t repeats(std::span<const Step> period, std::uint64_t limit) override {
    if (period.empty()) return 0;
    // Another warp may have cut the last skip short, and looking again would find the same end.
    if (period.size() != ending_.period || cursor_.steps > ending_.steps) return look_ahead(period, limit);
    return std::min((ending_.steps - cursor_.steps) / period.size(), limit);
  }

  void skip(std::span<const Step> period, std::uint64_t times) override {
    if (checkpoint_ && checkpoint_->steps > cursor_.steps) {
      const std::uint64_t ahead = checkpoint_->steps - cursor_.steps;
      if (ahead % period.size() == 0 && ahead / period.size() <= times) {
        times -= ahead / period.size();
        cursor_ = std::move(*checkpoint_);
      }
    }
    checkpoint_.reset();
    for (PeriodSkipper skipper(*execution_, period, cursor_); times > 0;) {
      times -= std::max<std::uint64_t>(skipper.advance(times), 1);
    }
  }

 private:
  /// Where the repeats of a period of some length were last seen to end.
  struct Ending {
    std::size_t period = 0;
    std::uint64_t steps = 0;
  };

  std::uint64_t look_ahead(std::span<const Step> period, std::uint64_t limit) {
    checkpoint_.reset();
    Cursor ahead = cursor_;
    PeriodSkipper skipper(*execution_, period, ahead);
    std::optional<WarpExecutor> mark;  // Brent's cycle detection, for a counter that wraps for ever
    std::uint64_t leaps = 0;
    std::uint64_t times = 0;
    while (times < limit && execution_->steps_looked_ahead < execution_->look_ahead_steps) {
      const std::uint64_t passed = skipper.advance(limit - times);
      if (passed == 0) {
        ending_ = {period.size(), cursor_.steps + times * period.size()};
        break;
      }
      times += passed;
      if (passed > 1 && mark == ahead.warp) return limit;
      if (passed > 1 && std::has_single_bit(++leaps)) mark = ahead.warp;
      if (ahead.steps - (checkpoint_ ? *checkpoint_ : cursor_).steps >= kStepsBetweenCheckpoints) checkpoint_ = ahead;
    }
    return times;
  }

  void check_progress() {
    next_check_ = cursor_.steps + std::min(3 * cursor_.steps, execution_->look_ahead_steps);
    WarpExecutor ahead = cursor_.warp;
    Step step;
    for (int count = 0; count < kLongestIdleLoop && step.details.flow != Flow::exit; ++count) {
      ahead.next(step);
      if (ahead.pc() != cursor_.warp.pc() || ahead != cursor_.warp) continue;
      throw error_at(execution_->plan.program, step.last,
                     fmt::format("the run would never end: warp {} of block {} stays in the loop at {:#x}, and "
                                 "nothing that its exit depends on changes",
                                 where_.warp, where_.block, execution_->plan.program.instructions[step.last].address));
    }
  }

  std::shared_ptr<Execution> execution_;
  Cursor cursor_;
  WarpInGrid where_;
  std::uint64_t next_check_ = kFirstProgressCheck;
  std::optional<Cursor> checkpoint_;  ///< from looking ahead, so that skipping need not do it all again
  Ending ending_;
};

}  // namespace

std::unique_ptr<Path> executed_path(std::shared_ptr<Execution> execution, const WarpInGrid& where) {
  return std::make_unique<ExecutedPath>(std::move(execution), where);
}

}  // namespace smsp::exec
