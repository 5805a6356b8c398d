// The runtime's calls on the nodes that it describes otherwise than the driver does: launches and copies.
#include "stand_in/nodes.hpp"

#include <cuda_runtime_api.h>

#include <bit>

#include "stand_in/gpu.hpp"
#include "stand_in/handles.hpp"
#include "stand_in/memory.hpp"
#include "stand_in/modules.hpp"
#include "stand_in/runtime/copies.hpp"

using namespace smsp::record;

namespace {

template <class Launch>
CUgraphNodeParams launch_node(const Launch& launch) {
  CUgraphNodeParams node{CU_GRAPH_NODE_TYPE_KERNEL};
  node.kernel = {Handle{launch.func}, launch.gridDim.x,  launch.gridDim.y,      launch.gridDim.z,    launch.blockDim.x,
                 launch.blockDim.y,   launch.blockDim.z, launch.sharedMemBytes, launch.kernelParams, launch.extra};
  return node;
}

CUgraphNodeParams driver_node(const cudaGraphNodeParams& given) {
  if (given.type == cudaGraphNodeTypeKernel) return launch_node(given.kernel);
  if (given.type == cudaGraphNodeTypeMemcpy) return copy_node(driver_copy(given.memcpy.copyParams));
  return std::bit_cast<CUgraphNodeParams>(given);
}

}  // namespace

/// Defines the calls that add a kind of node, change it, and change it in an executable graph. `node` describes it in
/// terms of the parameters that follow.
#define SMSP_NODE(Type, Form, node, ...)                                                                              \
  cudaError_t cudaGraphAdd##Type##Node##Form(cudaGraphNode_t* added, cudaGraph_t graph, const cudaGraphNode_t* after, \
                                             size_t count, __VA_ARGS__) {                                             \
    return runtime_result(add_node(added, graph, after, count, [&] { return node; }));                                \
  }                                                                                                                   \
  cudaError_t cudaGraph##Type##NodeSetParams##Form(cudaGraphNode_t changed, __VA_ARGS__) {                            \
    return runtime_result(set_node(nullptr, changed, [&] { return node; }));                                          \
  }                                                                                                                   \
  cudaError_t cudaGraphExec##Type##NodeSetParams##Form(cudaGraphExec_t executable, cudaGraphNode_t changed,           \
                                                       __VA_ARGS__) {                                                 \
    return runtime_result(set_node(executable, changed, [&] { return node; }));                                       \
  }

extern "C" {

SMSP_NODE(Kernel, , launch_node(result(launch)), const cudaKernelNodeParams* launch)

SMSP_NODE(Memcpy, , copy_node(driver_copy(result(copy))), const cudaMemcpy3DParms* copy)

SMSP_NODE(Memcpy, 1D, copy_node(driver_copy(to, from, bytes, kind)), void* to, const void* from, size_t bytes,
          cudaMemcpyKind kind)

SMSP_NODE(Memcpy, ToSymbol, copy_node(copy_to_symbol(symbol, from, bytes, offset, kind)), const void* symbol,
          const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind)

SMSP_NODE(Memcpy, FromSymbol, copy_node(copy_from_symbol(to, symbol, bytes, offset, kind)), void* to,
          const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind)

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* launch) {
  return api([&] {
    const CUDA_KERNEL_NODE_PARAMS_v3 found = parameters_of_node(node, CU_GRAPH_NODE_TYPE_KERNEL).kernel;
    const void* stub = registered_kernel(found.func).stub;
    result(launch) = {Handle{stub != nullptr ? stub : found.func},
                      {found.gridDimX, found.gridDimY, found.gridDimZ},
                      {found.blockDimX, found.blockDimY, found.blockDimZ},
                      found.sharedMemBytes,
                      found.kernelParams};
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* copy) {
  return api(
      [&] { result(copy) = runtime_copy(parameters_of_node(node, CU_GRAPH_NODE_TYPE_MEMCPY).memcpy.copyParams); });
}

cudaError_t cudaGraphAddNode_v2(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                                const cudaGraphEdgeData*, size_t count, cudaGraphNodeParams* given) {
  return api([&] {
    checked(add_node(node, graph, after, count, [&] { return driver_node(result(given)); }));
    if (given->type == cudaGraphNodeTypeMemAlloc)
      given->alloc.dptr = pointer_to(parameters_of_node(*node, CU_GRAPH_NODE_TYPE_MEM_ALLOC).alloc.dptr);
  });
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node, cudaGraphNodeParams* given) {
  return runtime_result(set_node(executable, node, [&] { return driver_node(result(given)); }));
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* given) {
  return cudaGraphExecNodeSetParams(nullptr, node, given);
}
}

#undef SMSP_NODE
