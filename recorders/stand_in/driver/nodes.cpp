// The driver's calls that add, change and query a graph's nodes.
#include "stand_in/nodes.hpp"

#include <cstring>

#include "stand_in/gpu.hpp"
#include "stand_in/graphs.hpp"
#include "stand_in/modules.hpp"
#include "stand_in/revisions.hpp"

namespace smsp::record {
namespace {

/// The older structs are the first members of those in CUgraphNodeParams.
template <class Given>
NodeParameters starting_with(CUgraphNodeType type, const Given* given) {
  return [=] {
    CUgraphNodeParams parameters{type};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
    std::memcpy(&parameters.reserved1, &result(given), sizeof(Given));
    return parameters;
  };
}

template <class Wanted>
CUresult read_node(CUgraphNode node, CUgraphNodeType type, Wanted* wanted) {
  return driver_api([&] {
    const CUgraphNodeParams parameters = parameters_of_node(node, type);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
    std::memcpy(&result(wanted), &parameters.reserved1, sizeof(Wanted));
  });
}

Work& kernel_node_at(CUgraphNode node) {
  Work& work = object_at<Node>(node).work;
  require(std::holds_alternative<KernelLaunch>(work.operation));
  return work;
}

}  // namespace

CUresult add_node(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count,
                  const NodeParameters& given) {
  return driver_api([&] {
    auto& graph = object_at<Graph>(handle);
    require(node != nullptr);
    Nodes awaited = graph.nodes_at(after, count);
    *node = Handle{&graph.add(work_of(given()), std::move(awaited))};
  });
}

CUresult set_node(CUgraphExec executable, CUgraphNode handle, const NodeParameters& given) {
  return driver_api([&] {
    auto& original = object_at<Node>(handle);
    Node& node = executable != nullptr ? object_at<Executable>(executable).graph->copy_of(original) : original;
    const CUgraphNodeParams parameters = given();
    require(parameters.type == node.work.parameters.type && !node.work.memory);
    node.work = work_of(parameters, node.work.attributes);
  });
}

CUgraphNodeParams parameters_of_node(CUgraphNode handle, CUgraphNodeType type) {
  auto& node = object_at<Node>(handle);
  CUgraphNodeParams parameters = node.work.parameters;
  require(parameters.type == type);
  if (node.work.child) parameters.graph.graph = keep(node.work.child);
  if (auto* launch = std::get_if<KernelLaunch>(&node.work.operation)) {
    node.arguments.clear();
    for (const Extent& parameter : launch->kernel->code->parameters)
      node.arguments.push_back(launch->record.parameters.data() + parameter.offset);
    parameters.kernel.kernelParams = node.arguments.data();
  }
  return parameters;
}

}  // namespace smsp::record

using namespace smsp::record;

extern "C" {

CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                        CUgraphNodeParams* given) {
  return driver_api([&] {
    checked(add_node(node, graph, after, count, [&] { return result(given); }));
    if (given->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
      given->alloc.dptr = parameters_of_node(*node, given->type).alloc.dptr;
  });
}

CUresult cuGraphAddNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, const CUgraphEdgeData*,
                           size_t count, CUgraphNodeParams* given) {
  return cuGraphAddNode(node, graph, after, count, given);
}

CUresult cuGraphExecNodeSetParams(CUgraphExec executable, CUgraphNode node, CUgraphNodeParams* given) {
  return set_node(executable, node, [&] { return result(given); });
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* given) {
  return cuGraphExecNodeSetParams(nullptr, node, given);
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return driver_api([&] { result(type) = object_at<Node>(node).work.parameters.type; });
}

CUresult cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode node, unsigned is_enabled) {
  return driver_api([&] {
    Node& copy = object_at<Executable>(executable).graph->copy_of(object_at<Node>(node));
    require(copy.work.parameters.type <= CU_GRAPH_NODE_TYPE_MEMSET);
    copy.is_enabled = is_enabled != 0;
  });
}

CUresult cuGraphNodeGetEnabled(CUgraphExec executable, CUgraphNode node, unsigned* is_enabled) {
  return driver_api([&] {
    result(is_enabled) = object_at<Executable>(executable).graph->copy_of(object_at<Node>(node)).is_enabled ? 1 : 0;
  });
}

CUresult cuGraphAddEmptyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count) {
  return add_node(node, graph, after, count, [] { return CUgraphNodeParams{CU_GRAPH_NODE_TYPE_EMPTY}; });
}

CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS* launch) {
  return add_node(node, graph, after, count, starting_with(CU_GRAPH_NODE_TYPE_KERNEL, launch));
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* launch) {
  return set_node(executable, node, starting_with(CU_GRAPH_NODE_TYPE_KERNEL, launch));
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* launch) {
  return cuGraphExecKernelNodeSetParams(nullptr, node, launch);
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* launch) {
  return read_node(node, CU_GRAPH_NODE_TYPE_KERNEL, launch);
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID id, const CUkernelNodeAttrValue* value) {
  return driver_api([&] { set_attribute(kernel_node_at(node), id, result(value)); });
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID id, CUkernelNodeAttrValue* value) {
  return driver_api([&] {
    const LaunchAttributes& attributes = kernel_node_at(node).attributes;
    result(value) = attributes.contains(id) ? attributes.at(id) : CUkernelNodeAttrValue{};
  });
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from) {
  return driver_api([&] {
    for (const auto& [id, value] : kernel_node_at(from).attributes) set_attribute(kernel_node_at(to), id, value);
  });
}

CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_MEMCPY3D* copy, CUcontext) {
  return add_node(node, graph, after, count, [&] { return copy_node(result(copy)); });
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_MEMCPY3D* copy,
                                        CUcontext) {
  return set_node(executable, node, [&] { return copy_node(result(copy)); });
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* copy) {
  return set_node(nullptr, node, [&] { return copy_node(result(copy)); });
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* copy) {
  return driver_api([&] { result(copy) = parameters_of_node(node, CU_GRAPH_NODE_TYPE_MEMCPY).memcpy.copyParams; });
}

CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                              const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext) {
  return add_node(node, graph, after, count, starting_with(CU_GRAPH_NODE_TYPE_MEMSET, fill));
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill,
                                        CUcontext) {
  return set_node(executable, node, starting_with(CU_GRAPH_NODE_TYPE_MEMSET, fill));
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill) {
  return cuGraphExecMemsetNodeSetParams(nullptr, node, fill, nullptr);
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* fill) {
  return read_node(node, CU_GRAPH_NODE_TYPE_MEMSET, fill);
}

CUresult cuGraphAddHostNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                            const CUDA_HOST_NODE_PARAMS* call) {
  return add_node(node, graph, after, count, starting_with(CU_GRAPH_NODE_TYPE_HOST, call));
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec executable, CUgraphNode node, const CUDA_HOST_NODE_PARAMS* call) {
  return set_node(executable, node, starting_with(CU_GRAPH_NODE_TYPE_HOST, call));
}

CUresult cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS* call) {
  return cuGraphExecHostNodeSetParams(nullptr, node, call);
}

CUresult cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS* call) {
  return read_node(node, CU_GRAPH_NODE_TYPE_HOST, call);
}

CUresult cuGraphAddChildGraphNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                  CUgraph child) {
  return add_node(node, graph, after, count, starting_with(CU_GRAPH_NODE_TYPE_GRAPH, &child));
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec executable, CUgraphNode node, CUgraph child) {
  return set_node(executable, node, starting_with(CU_GRAPH_NODE_TYPE_GRAPH, &child));
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* child) {
  return read_node(node, CU_GRAPH_NODE_TYPE_GRAPH, child);
}

/// The four calls on one kind of node with an event.
#define SMSP_EVENT_NODE(Kind, type)                                                                         \
  CUresult cuGraphAdd##Kind##Node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count, \
                                  CUevent event) {                                                          \
    return add_node(node, graph, after, count, starting_with(type, &event));                                \
  }                                                                                                         \
  CUresult cuGraphExec##Kind##NodeSetEvent(CUgraphExec executable, CUgraphNode node, CUevent event) {       \
    return set_node(executable, node, starting_with(type, &event));                                         \
  }                                                                                                         \
  CUresult cuGraph##Kind##NodeSetEvent(CUgraphNode node, CUevent event) {                                   \
    return set_node(nullptr, node, starting_with(type, &event));                                            \
  }                                                                                                         \
  CUresult cuGraph##Kind##NodeGetEvent(CUgraphNode node, CUevent* event) { return read_node(node, type, event); }

SMSP_EVENT_NODE(EventRecord, CU_GRAPH_NODE_TYPE_EVENT_RECORD)
SMSP_EVENT_NODE(EventWait, CU_GRAPH_NODE_TYPE_WAIT_EVENT)
#undef SMSP_EVENT_NODE

CUresult cuGraphAddMemAllocNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                                CUDA_MEM_ALLOC_NODE_PARAMS* wanted) {
  return driver_api([&] {
    checked(add_node(node, graph, after, count, starting_with(CU_GRAPH_NODE_TYPE_MEM_ALLOC, wanted)));
    wanted->dptr = parameters_of_node(*node, CU_GRAPH_NODE_TYPE_MEM_ALLOC).alloc.dptr;
  });
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS* allocation) {
  return read_node(node, CU_GRAPH_NODE_TYPE_MEM_ALLOC, allocation);
}

CUresult cuGraphAddMemFreeNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                               CUdeviceptr address) {
  return add_node(node, graph, after, count, starting_with(CU_GRAPH_NODE_TYPE_MEM_FREE, &address));
}

CUresult cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr* address) {
  return read_node(node, CU_GRAPH_NODE_TYPE_MEM_FREE, address);
}
}
