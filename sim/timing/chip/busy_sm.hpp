// One SM in the chip's simulation. Its blocks all advance at one rate, which falls as they fill its busiest unit.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

namespace smsp::grid {

/// Latency sets a block's time while the unit is far from full, and the unit when it is. The fourth power makes the
/// knee between the two about as sharp as the cycle model's.
inline double soft_maximum(double a, double b) { return std::sqrt(std::sqrt(a * a * a * a + b * b * b * b)); }

class BusySm {
 public:
  using BlockId = std::uint32_t;

  /// `load` is the share of the busiest unit that the block takes when it is alone.
  void add_load(double load, double now) { change(load, 1, now); }
  void remove_load(double load, double now) { change(-load, -1, now); }

  /// The block, whose load has just been added, needs what would take it `alone` by itself.
  void expect(BlockId block, double alone) { due_.emplace(progress_ + alone, block); }
  [[nodiscard]] bool expects_any() const { return !due_.empty(); }
  [[nodiscard]] double next_end() const { return updated_ + std::max(due_.top().first - progress_, 0.0) * slowdown_; }
  BlockId take_next() {
    const BlockId block = due_.top().second;
    due_.pop();
    return block;
  }

  double room = 1;  ///< the share of its warps, registers and shared memory that is free

 private:
  void change(double load, int blocks, double now) {
    progress_ += (now - std::exchange(updated_, now)) / slowdown_;
    running_ += blocks;
    load_ = running_ > 0 ? load_ + load : 0;
    // A block's own load is part of its time alone.
    const double own = running_ > 0 ? load_ / running_ : 0;
    slowdown_ = std::sqrt(std::sqrt(1 + load_ * load_ * load_ * load_ - own * own * own * own));
  }

  using Due = std::pair<double, BlockId>;
  std::priority_queue<Due, std::vector<Due>, std::greater<>> due_;
  double progress_ = 0;  ///< that a block has made which has run from the start, in its time alone
  double updated_ = 0;
  double load_ = 0;
  double slowdown_ = 1;
  int running_ = 0;
};

}  // namespace smsp::grid
