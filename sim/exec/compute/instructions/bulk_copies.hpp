// TMA: copies and reductions of a run of bytes, or of a box of a tensor. Each is over when its instruction is.
#pragma once

#include "exec/compute/memory/access.hpp"

namespace smsp::exec::computing {

/// A copy keeps its operands in runs of uniform registers. This is the n-th of one.
Word in_run(const Warp& warp, const Address& run, int number);

/// Calls `deliver` with the destination in each block that receives the copy, and then tells that block's mbarrier of
/// the `bytes`. The run starts with the destination and the mbarrier. `multicast` has a mask in its upper half.
void for_each_receiver(Warp& warp, int lane, const Address& run, std::optional<Word> multicast, std::uint64_t bytes,
                       const std::function<void(Word address)>& deliver);

/// Writes the bytes, or with an `update` combines them with what is there.
void put(Warp& warp, int lane, Space space, std::uint64_t address, std::span<const std::byte> bytes,
         const std::optional<Update>& update, int alignment = 1);

/// UTMALDG, UTMASTG and UTMAREDG.
Operation decode_tensor_copy(OperationDecoder& d);

}  // namespace smsp::exec::computing
