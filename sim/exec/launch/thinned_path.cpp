#include "exec/launch/thinned_path.hpp"

#include <utility>
#include <vector>

namespace smsp::exec {
namespace {

/// Long enough for the caches and the queues to see the loop as it is.
constexpr std::uint64_t kIterationsInStretch = 16;
/// An iteration with more steps than this is not kept for comparison with the next.
constexpr std::size_t kLongestPeriod = 64;

class ThinnedPath final : public Path {
 public:
  ThinnedPath(std::unique_ptr<Path> whole, const Plan& plan, std::uint64_t one_in)
      : whole_(std::move(whole)), plan_(plan), one_in_(one_in) {}

  void next(Step& step) override {
    if (to_leave_out_ > 0) return leave_out(step);
    pull(step);
    // A loop that has been left starts its count again.
    while (!loops_.empty() && has_left(loops_.back(), step)) loops_.pop_back();
    if (!closes_loop(step)) return;
    if (loops_.empty() || loops_.back().branch != step.last) {
      loops_.push_back({plan_.stop_at(step.last).effect.target, step.last, depth_});
    }
    if (++loops_.back().iterations % kIterationsInStretch == 0) to_leave_out_ = (one_in_ - 1) * kIterationsInStretch;
  }

  std::uint64_t repeats(std::span<const Step> /*period*/, std::uint64_t /*limit*/) override { return 0; }
  void skip(std::span<const Step> /*period*/, std::uint64_t /*times*/) override {}

 private:
  struct Loop {
    std::uint32_t head = 0;
    std::uint32_t branch = 0;  ///< back to the head
    int depth = 0;
    std::uint64_t iterations = 0;
  };

  [[nodiscard]] bool closes_loop(const Step& step) const {
    const SideEffect& effect = plan_.stop_at(step.last).effect;
    return step.details.flow == Flow::jump && effect.is_direct_branch() && effect.target <= step.last;
  }

  /// What a loop calls lies outside it, and still belongs to it.
  [[nodiscard]] bool has_left(const Loop& loop, const Step& step) const {
    const bool is_outside = step.first > loop.branch || step.last < loop.head;
    return depth_ < loop.depth || (depth_ == loop.depth && is_outside) || step.details.flow == Flow::exit;
  }

  void pull(Step& step) {
    depth_ += std::exchange(depth_change_, 0);
    whole_->next(step);
    if (step.details.flow != Flow::jump) return;
    const SideEffect::Kind kind = plan_.stop_at(step.last).effect.kind;
    depth_change_ = kind == SideEffect::Kind::call ? 1 : kind == SideEffect::Kind::ret ? -1 : 0;
  }

  /// Overwrites `step` with the first one after the iterations that are left out, or after the loop.
  void leave_out(Step& step) {
    const Loop loop = loops_.back();
    std::vector<Step> period;
    bool may_repeat = true;
    while (to_leave_out_ > 0) {
      pull(step);
      if (has_left(loop, step)) {
        to_leave_out_ = 0;
        loops_.pop_back();
        return;
      }
      may_repeat &= period.size() < kLongestPeriod;
      if (may_repeat) period.push_back(step);
      if (step.last != loop.branch || !closes_loop(step) || --to_leave_out_ == 0 || !may_repeat) continue;
      const std::uint64_t times = whole_->repeats(period, to_leave_out_);
      if (times > 0) whole_->skip(period, times);
      to_leave_out_ -= times;
      may_repeat = false;
    }
    next(step);
  }

  std::unique_ptr<Path> whole_;
  const Plan& plan_;
  std::uint64_t one_in_;
  std::vector<Loop> loops_;  ///< that the warp is in, the innermost last
  std::uint64_t to_leave_out_ = 0;
  int depth_ = 0;  ///< of calls, in the last step
  int depth_change_ = 0;
};

}  // namespace

std::unique_ptr<Path> thinned_path(std::unique_ptr<Path> whole, const Plan& plan, std::uint64_t one_in) {
  return std::make_unique<ThinnedPath>(std::move(whole), plan, one_in);
}

}  // namespace smsp::exec
