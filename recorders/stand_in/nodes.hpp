// What the calls on a graph's nodes come down to, for the driver and for the runtime. Each takes a function that gives
// the node's parameters, which may throw a Refusal.
#pragma once

#include <cuda.h>

#include <functional>

namespace smsp::record {

using NodeParameters = std::function<CUgraphNodeParams()>;

inline CUgraphNodeParams copy_node(const CUDA_MEMCPY3D& copy) {
  CUgraphNodeParams node{CU_GRAPH_NODE_TYPE_MEMCPY};
  node.memcpy = {.copyParams = copy};
  return node;
}

CUresult add_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                  const NodeParameters& given);
/// In the executable graph, or with none in the node itself.
CUresult set_node(CUgraphExec executable, CUgraphNode node, const NodeParameters& given);
/// Throws a Refusal for a node of another type.
CUgraphNodeParams parameters_of_node(CUgraphNode node, CUgraphNodeType type);

}  // namespace smsp::record
