// The share of its time that a unit has been busy of late.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "timing/sm/base/description.hpp"
#include "timing/sm/base/time.hpp"

namespace smsp::mio {

class RecentShare {
 public:
  /// What lies `window` cycles back counts for 1/e.
  explicit RecentShare(int window) : window_(window) {}

  [[nodiscard]] double at(Cycle now) const {
    return share_ * std::exp(static_cast<double>(std::min<Cycle>(last_ - now, 0)) / window_);
  }
  void add(double busy_cycles, Cycle now) {
    share_ = at(now) + busy_cycles / window_;
    last_ = std::max(last_, now);
  }

  void describe(Description& state) const {
    state.values(std::bit_cast<std::int64_t>(share_), share_ > 0 ? state.now - last_ : 0);
  }

 private:
  int window_;
  double share_ = 0;  ///< at the last addition
  Cycle last_ = 0;
};

}  // namespace smsp::mio
