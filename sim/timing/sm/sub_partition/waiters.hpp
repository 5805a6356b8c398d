// Which warps of a sub-partition want each pipe and each queue for their next instruction, whether or not they are
// ready.
#pragma once

#include <array>

#include "timing/sm/sub_partition/warp.hpp"

namespace smsp {

class Waiters {
 public:
  void add(const Op& op, WarpSet warp) {
    for (const std::uint8_t list : op.lists.numbers) lists_[list] |= warp;
  }
  void remove(const Op& op, WarpSet warp) {
    for (const std::uint8_t list : op.lists.numbers) lists_[list] &= ~warp;
  }

  [[nodiscard]] WarpSet needing(std::size_t pipe) const { return lists_[WaitingLists::kNeeding + pipe]; }
  /// Those that could also use another pipe.
  [[nodiscard]] WarpSet choosing(std::size_t pipe) const { return lists_[WaitingLists::kChoosing + pipe]; }
  [[nodiscard]] WarpSet of_queue(std::size_t queue) const { return lists_[WaitingLists::kQueues + queue]; }
  [[nodiscard]] WarpSet of_any_queue() const { return of_queue(kNoQueue); }

 private:
  std::array<WarpSet, WaitingLists::kCount> lists_{};
};

}  // namespace smsp
