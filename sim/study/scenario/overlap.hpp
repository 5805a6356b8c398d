// Turns what a program queues into operations of the chip's simulation, where they share the GPU.
#pragma once

#include <memory>
#include <vector>

#include "arch/arch.hpp"
#include "program/capture/entries.hpp"
#include "timing/chip/simulation.hpp"

namespace smsp {

/// What an operation asks of the GPU. Null is nothing.
using Load = std::shared_ptr<const grid::Workload>;

Load load_of(const MemoryTransfer& transfer, const Arch& arch);
Load load_of(const LibraryCall& call, const Arch& arch);

/// The gap that a profiler shows between that operation and the next of its stream.
double traced_gap_after(const Load& load, const Arch& arch);

/// Makes the last of the operations a programmatic dependent of the latest one that it waits for, if that runs on SMs.
void let_last_overlap(std::vector<grid::Operation>& operations);

}  // namespace smsp
