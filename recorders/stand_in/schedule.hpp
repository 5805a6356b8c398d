// When operations run. Streams, events and graphs have all become one thing here: what each operation waits for. Call
// these with the lock of the API held. Each throws a Refusal as CUDA would.
#pragma once

#include <cstdint>
#include <vector>

#include "stand_in/operation.hpp"

namespace smsp::record {

/// Rises in the order of queuing, from 1.
using OperationId = std::uint64_t;
using OperationIds = std::vector<OperationId>;

struct Order {
  std::uint64_t stream = 0;  ///< 0 for the legacy default stream, and then in the order of their creation
  int priority = 0;          ///< of that stream, where less is more urgent
  /// All that it waits for directly, which includes the operation before it in its stream. A node of a graph has its
  /// edges here in place of that.
  OperationIds after;
  /// No call of the host queues it. The call that launches a graph queues a Marker, which its first nodes wait for.
  bool is_in_graph = false;
  bool may_be_timed = false;  ///< the program has made an event that takes times
};

OperationId schedule(const Operation& operation, const Order& order);

void wait_for(const OperationIds& operations);
void wait_for_all();
bool have_ended(const OperationIds& operations);

/// From the end of one to the end of another. Both have ended.
double microseconds_between(OperationId first, OperationId last);

}  // namespace smsp::record
