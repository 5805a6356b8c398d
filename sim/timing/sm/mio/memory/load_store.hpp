// The load/store path. Each sub-partition queues its accesses and reads their registers; they then pass, in order,
// through one FIFO and the tag stage to the data stage.
#pragma once

#include <vector>

#include "timing/sm/base/memory_op.hpp"
#include "timing/sm/base/slots.hpp"
#include "timing/sm/mio/agenda.hpp"
#include "timing/sm/mio/memory/data_stage.hpp"
#include "timing/sm/mio/memory/l1_cache.hpp"
#include "timing/sm/mio/memory/outer.hpp"

namespace smsp::mio {

class LoadStore {
 public:
  LoadStore(const Arch& arch, std::span<const Job> jobs, Agenda& agenda, Outer& outer);

  /// When its queue has a free entry. While that is not known, kNever: Event::Kind::entry_freed will tell.
  [[nodiscard]] Cycle opens(int sub_partition) const { return queues_[sub_partition].opens; }
  /// Whether the oldest access in its queue is a global or local one.
  [[nodiscard]] bool held_up_by_global(int sub_partition) const;
  void issue(int warp, const MemoryOp& op, const Step& step, Counters counters, Cycle now, int port_delay);

  /// The oldest access of the sub-partition has its operands, and moves on as soon as the FIFO has room.
  /// Returns its watchers.
  int operands_read(int sub_partition, Cycle now);

  /// Adds a watcher to the warp's last access in the queue, if it has any there.
  bool watch_last(int warp);
  /// When those of the warp's cp.async that have left the queue will all have landed.
  [[nodiscard]] Cycle copies_done(int warp) const { return order_[warp].loaded; }

  void describe(Description& state) const;

  DataStage data_stage;
  std::uint64_t head_cycles = 0;  ///< `interval` for each access, and the replays
  std::uint64_t shared_wavefronts = 0;
  std::uint64_t conflict_wavefronts = 0;

 private:
  struct Access {
    const MemoryOp* op = nullptr;
    int warp = 0;
    Requester from;
    Counters counters;
    int read_cycles = 0;
    int wavefronts = 0;
    int groups = 0;  ///< the parts of a wide result, which are gathered one a cycle
    ResultParts parts;
    int watchers = 0;
    std::int64_t epoch = 0;  ///< the barriers that its block had passed
    Cycle freed = 0;         ///< its entry, once it has moved on
    bool active = false;
    int stored_bytes = 0;
    bool remote = false;  ///< in the shared memory of another block
    std::optional<MemoryLevel> level;
    int line_count = 0;
    std::array<LineAccess, kWarpLanes> lines;
  };

  struct Queue {
    std::vector<Access> ring;
    int oldest = 0;
    int waiting = 0;  ///< those that have not moved on
    Cycle opens = 0;
    Cycle reader_free = 0;
  };

  /// When a warp's last access of each kind ends. They keep their order within a kind.
  struct Order {
    Cycle shared = 0;
    Cycle global = 0;
    Cycle loaded = 0;  ///< the result of its last global load or cp.async
  };

  /// When a block's shared accesses end: all so far, and those from before the barrier that began `epoch`.
  struct BlockOrder {
    std::int64_t epoch = 0;
    Cycle all = 0;
    Cycle earlier = 0;
  };

  [[nodiscard]] int index_in(const Queue& queue, int after_oldest) const {
    const int index = queue.oldest + after_oldest;
    return index < path_.queue ? index : index - path_.queue;
  }
  [[nodiscard]] bool overtakes_barrier(const Access& access) const;
  Cycle serve_shared(const Access& access, Cycle arrival);
  void start_reading(const Queue& queue, Cycle now);
  Cycle enter(UnorderedSlots& window, const Access& access, Cycle& order, int tag_cycles, Cycle arrival);
  Cycle serve(const Access& access, Cycle arrival);
  Cycle serve_load(const Access& access, Cycle arrival);
  Cycle serve_store(const Access& access, Cycle arrival);
  Cycle fetch(const Access& access, LineAccess line);
  Cycle miss(const Access& access, LineAccess line);

  const LoadStorePath& path_;
  const L1Shape& l1_shape_;
  const ClusterTimes& cluster_;
  Agenda& agenda_;
  Outer& outer_;
  L1Cache l1_;
  std::vector<Queue> queues_;
  std::uint32_t fenced_ = 0;  ///< the queues whose oldest access waits for others from before a barrier
  std::vector<Order> order_;
  std::vector<BlockOrder> block_order_;
  FifoSlots credits_;
  FifoSlots stores_;
  FifoSlots misses_;  ///< each holds a line of L1 until its data has come
  Cycle tags_free_ = 0;
  Cycle remote_free_ = 0;  ///< the way to the other SMs of the cluster
  UnorderedSlots window_;
  UnorderedSlots global_window_;
};

}  // namespace smsp::mio
