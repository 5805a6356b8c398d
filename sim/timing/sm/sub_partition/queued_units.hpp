// The pipes that run in real time, also during a dispatch stall: XU, the units that several sub-partitions share,
// and the queue that each sub-partition has in front of each.
#pragma once

#include <vector>

#include "timing/sm/base/slots.hpp"
#include "timing/sm/sub_partition/warp.hpp"

namespace smsp {

class QueuedUnits {
 public:
  explicit QueuedUnits(const Arch& arch) : arch_(arch), free_(arch.pipes.size() * arch.sub_partitions) {
    for (const Pipe& pipe : arch.pipes) queues_.insert(queues_.end(), arch.sub_partitions, FifoSlots(pipe.queue));
  }

  /// When the sub-partition's queue has a free entry.
  [[nodiscard]] Cycle opens(int pipe, int sub_partition) const {
    return queues_[index_of(pipe, sub_partition)].next_free();
  }

  /// When the instance that the sub-partition uses can start on another instruction.
  Cycle& free_at(int pipe, int sub_partition) {
    return free_[index_of(pipe, sub_partition / arch_.pipes[pipe].shared_by)];
  }

  /// Queues an instruction whose sources are there at `ready`, and returns when the unit starts on it.
  Cycle enter(int pipe, int sub_partition, Cycle ready, int cycles) {
    if (cycles == 0) return ready;
    Cycle& free = free_at(pipe, sub_partition);
    const Cycle start = std::max(ready, free);
    free = start + cycles;
    queues_[index_of(pipe, sub_partition)].occupy_until(start + arch_.pipes[pipe].queue_cycles);
    return start;
  }

  void describe(Description& state) const {
    for (const Cycle free : free_) state.time(free);
    for (const FifoSlots& queue : queues_) queue.describe(state);
  }

 private:
  [[nodiscard]] int index_of(int pipe, int instance) const { return pipe * arch_.sub_partitions + instance; }

  const Arch& arch_;
  std::vector<Cycle> free_;
  std::vector<FifoSlots> queues_;
};

}  // namespace smsp
