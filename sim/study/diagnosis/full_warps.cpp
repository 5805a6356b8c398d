#include "study/diagnosis/full_warps.hpp"

#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "support/ratio.hpp"
#include "timing/sm/base/scatter.hpp"

namespace smsp {
namespace {

/// By instruction: whether a step that ends there may be left out.
using Packable = std::vector<bool>;

Packable packable_steps(const CompiledKernel& kernel) {
  const auto control_at = [&](std::size_t index) {
    return kernel.program.instructions[index].control.value_or(Control{});
  };
  unsigned counters_of_loads = 0;
  for (std::size_t index = 0; index < kernel.roles.size(); ++index) {
    const int counter = control_at(index).write_counter;
    if (is_long_scoreboard(kernel.roles[index]) && counter != Control::kNoCounter) counters_of_loads |= 1U << counter;
  }
  Packable packable;
  bool so_far = true;
  for (const Role role : kernel.roles) {
    so_far &= !goes_to_memory_side(role) && (control_at(packable.size()).wait_mask & counters_of_loads) == 0;
    packable.push_back(so_far);
    so_far |= ends_step(role);
  }
  return packable;
}

class PackedPath final : public Path {
 public:
  /// `seed` spreads over the warps what each of them runs only once.
  PackedPath(std::unique_ptr<Path> path, std::shared_ptr<const Packable> packable, std::uint64_t seed)
      : path_(std::move(path)), packable_(std::move(packable)), owed_lanes_(packable_->size()) {
    for (std::uint8_t& lanes : owed_lanes_) lanes = scatter(seed++) % kWarpLanes;
  }

  void next(Step& step) override {
    do {
      path_->next(step);
      std::uint8_t& owed = owed_lanes_[step.last];
      owed += spare_lanes_of(step);
      if (history_.size() == kRemembered) history_.pop_front();
      history_.push_back({step, owed >= kWarpLanes});
      owed %= kWarpLanes;
    } while (history_.back().was_left_out);
  }

  /// The other path's period has the steps that were left out, too. Those must be just what the period owes.
  std::uint64_t repeats(std::span<const Step> period, std::uint64_t limit) override {
    period_.clear();
    std::size_t kept = 0;
    int owed = 0;
    auto past = history_.rbegin();
    for (; past != history_.rend() && (past->was_left_out || kept++ < period.size()); ++past) {
      period_.push_back(past->step);
      owed += spare_lanes_of(past->step) - (past->was_left_out ? kWarpLanes : 0);
    }
    std::ranges::reverse(period_);
    return past != history_.rend() && owed == 0 ? path_->repeats(period_, limit) : 0;
  }

  void skip(std::span<const Step> /*period*/, std::uint64_t times) override { path_->skip(period_, times); }

 private:
  struct Past {
    Step step;
    bool was_left_out = false;
  };

  static constexpr std::size_t kRemembered = 512;

  [[nodiscard]] int spare_lanes_of(const Step& step) const {
    return (*packable_)[step.last] && step.details.flow != Flow::exit ? wasted_lanes_of(step) : 0;
  }

  std::unique_ptr<Path> path_;
  std::shared_ptr<const Packable> packable_;
  std::vector<std::uint8_t> owed_lanes_;  ///< by instruction: idle ones, which do not yet add up to a whole warp
  std::deque<Past> history_;
  std::vector<Step> period_;
};

}  // namespace

Fix full_warps(const CompiledKernel& kernel, std::span<const Usage> usage) {
  const auto packable = std::make_shared<const Packable>(packable_steps(kernel));
  double instructions = 0;
  double left_out = 0;
  for (std::size_t index = 0; index < usage.size(); ++index) {
    instructions += static_cast<double>(usage[index].executions);
    if ((*packable)[index]) left_out += ratio(usage[index].idle_lanes, kWarpLanes);
  }
  return [packable, share = 1 - ratio(left_out, instructions)](Trial& trial) {
    trial.variation.instruction_share *= share;
    trial.change_blocks([packable](Job& job) {
      job.path = [packable, make = std::move(job.path)](std::uint64_t block, int warp, int rank) {
        const std::uint64_t seed = (block * kMostWarpSlots + warp) * packable->size();
        return std::make_unique<PackedPath>(make(block, warp, rank), packable, seed);
      };
    });
  };
}

}  // namespace smsp
