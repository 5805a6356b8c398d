// A launch as a what-if has changed it, ready for the same prediction as the real one.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "timing/chip/prediction.hpp"

namespace smsp {

using JobChange = std::function<void(Job&)>;

struct Trial {
  Arch arch;
  grid::Conditions conditions;
  grid::Variation variation;

  /// It applies after the changes so far.
  void change_blocks(JobChange change) {
    variation.change = [earlier = std::move(variation.change), change = std::move(change)](Job& job) {
      if (earlier) earlier(job);
      change(job);
    };
  }

  /// Cuts each block into at least that many pieces, and lets an SM hold at least that many blocks.
  void spread(double pieces, int blocks_at_once) {
    variation.pieces = std::max(variation.pieces, pieces);
    variation.blocks_at_once = std::max(variation.blocks_at_once.value_or(0), blocks_at_once);
  }
};

/// What stands for the cure of one finding. Several can be applied to one trial.
using Fix = std::function<void(Trial&)>;

inline Fix of_blocks(JobChange change) {
  return [change = std::move(change)](Trial& trial) { trial.change_blocks(change); };
}

}  // namespace smsp
