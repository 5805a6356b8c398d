// When operations run. Streams, events and graphs have all become one thing here: what each operation waits for. Call
// these with the lock of the API held. Each throws a Refusal as CUDA would.
#pragma once

#include "common/order.hpp"
#include "stand_in/operation.hpp"

namespace smsp::record {

OperationId schedule(const Operation& operation, const Order& order);

void wait_for(const OperationIds& operations);
void wait_for_all();
bool have_ended(const OperationIds& operations);

/// From the end of one to the end of another. Both have ended.
double microseconds_between(OperationId first, OperationId last);

}  // namespace smsp::record
