// What a stream is given, and a graph's node holds. Each function checks it, and throws the Refusal that CUDA would.
#pragma once

#include <cuda.h>

#include <cstdint>
#include <map>
#include <memory>

#include "stand_in/memory.hpp"
#include "stand_in/operation.hpp"

namespace smsp::record {

struct Graph;

using LaunchAttributes = std::map<CUlaunchAttributeID, CUlaunchAttributeValue>;

struct Work {
  explicit Work(CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY, Operation what = Marker{})
      : operation(std::move(what)) {
    parameters.type = type;
  }

  CUgraphNodeParams parameters{};  ///< as the program gave them
  Operation operation;
  LaunchAttributes attributes;
  std::shared_ptr<Graph> child;
  std::shared_ptr<GraphMemory> memory;  ///< that it allocates or frees
};

/// `function` is a handle of any kind, or a stub on the host.
Work launch_work(const CUlaunchConfig& config, const void* function, void** arguments, void** extra = nullptr);
/// Gives a launch one more attribute.
void set_attribute(Work& launch, CUlaunchAttributeID id, const CUlaunchAttributeValue& value);
Work copy_work(const CUDA_MEMCPY3D& copy);
Work fill_work(const Rows& rows);
Work host_work(CUhostFn function, void* data);
Work event_work(CUgraphNodeType type, CUevent event);
Work allocation_work(const CUDA_MEM_ALLOC_NODE_PARAMS_v2& wanted);
Work free_work(std::uint64_t address);

/// Any of those, or a child graph.
Work work_of(const CUgraphNodeParams& parameters, const LaunchAttributes& attributes = {});

/// Between any two kinds of memory, which their addresses tell.
CUDA_MEMCPY3D linear_copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes);

}  // namespace smsp::record
