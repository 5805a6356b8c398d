// The entries of a hardware queue. Only the time at which each becomes free is kept.
#pragma once

#include <algorithm>
#include <vector>

#include "timing/sm/base/description.hpp"

namespace smsp {

/// Entries that are freed in the order in which they were taken, so the next instruction waits for the oldest one.
class FifoSlots {
 public:
  explicit FifoSlots(int count) : free_(count) {}

  [[nodiscard]] Cycle next_free() const { return free_[next_]; }
  void occupy_until(Cycle time) {
    free_[next_] = time;
    if (++next_ == free_.size()) next_ = 0;
  }
  void describe(Description& state) const {
    for (std::size_t i = 0, slot = next_; i < free_.size(); ++i, slot = slot + 1 == free_.size() ? 0 : slot + 1) {
      if (free_[slot] <= state.now) continue;
      state.value(static_cast<std::int64_t>(i));
      state.time(free_[slot]);
    }
    state.value(-1);
  }

 private:
  std::vector<Cycle> free_;
  std::size_t next_ = 0;
};

/// Entries that are freed in any order, so the next instruction waits for the one that is free first.
class UnorderedSlots {
 public:
  explicit UnorderedSlots(int count) : free_(count) {}

  [[nodiscard]] Cycle next_free() const { return free_.front(); }
  void occupy_until(Cycle time) {
    // Keeps the order without a branch, which would be hard to predict.
    for (auto slot = free_.begin(); slot + 1 != free_.end(); ++slot) *slot = std::min(std::max(*slot, time), slot[1]);
    free_.back() = std::max(free_.back(), time);
  }
  void describe(Description& state) const {
    for (const Cycle free : free_) state.time(free);
  }

 private:
  std::vector<Cycle> free_;  ///< the earliest first
};

}  // namespace smsp
