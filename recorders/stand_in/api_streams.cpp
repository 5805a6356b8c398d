// The runtime's calls on streams, events and graphs. Work goes to smsp in the order of the calls, so to wait
// for any of it is to wait for all.
#include <algorithm>

#include "stand_in/gpu.hpp"

using namespace smsp::record;

// The runtime's handles point to these types, which its headers leave undefined.
struct CUstream_st {};

struct CUevent_st {
  bool is_timed = true;
  std::optional<std::size_t> position;  ///< in the timeline
  Graph* graph = nullptr;               ///< that was being captured when it was last recorded
};

struct CUgraph_st : Graph {};
struct CUgraphExec_st : Graph {};

namespace {

template <class Object>
Object& object_at(Object* handle) {
  require(handle != nullptr, cudaErrorInvalidResourceHandle);
  return *handle;
}

cudaError_t add_node(cudaGraphNode_t* node, cudaGraph_t graph, const std::function<Work()>& make_work) {
  return api([&] {
    result(node) = reinterpret_cast<cudaGraphNode_t>(&object_at(graph).nodes.emplace_back(Graph::Node{make_work()}));
  });
}

Work launch_in(const cudaKernelNodeParams* node) {
  require(node != nullptr);
  const LaunchRecord shape{.grid = {node->gridDim.x, node->gridDim.y, node->gridDim.z},
                           .block = {node->blockDim.x, node->blockDim.y, node->blockDim.z},
                           .dynamic_shared_bytes = node->sharedMemBytes};
  return gpu().launch_of(node->func, shape, node->kernelParams, nullptr);
}

}  // namespace

extern "C" {

cudaError_t cudaDeviceSynchronize() {
  return api([] { wait_for_all(); });
}

cudaError_t cudaDeviceReset() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadExit() { return cudaDeviceSynchronize(); }
cudaError_t cudaThreadSynchronize() { return cudaDeviceSynchronize(); }
cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaDeviceSynchronize(); }
cudaError_t cudaStreamQuery(cudaStream_t) { return cudaDeviceSynchronize(); }
cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaDeviceSynchronize(); }
cudaError_t cudaEventQuery(cudaEvent_t) { return cudaDeviceSynchronize(); }

// A graph may outlive the streams and events that it was captured with, so these few bytes are never freed.
cudaError_t cudaStreamCreate(cudaStream_t* pStream) {
  return api([&] { result(pStream) = new CUstream_st; });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned) { return cudaStreamCreate(pStream); }
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* pStream, unsigned, int) { return cudaStreamCreate(pStream); }

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return api([&] {
    result(event) = new CUevent_st{.is_timed = (flags & cudaEventDisableTiming) == 0};
    gpu().has_timed_events |= (*event)->is_timed;
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return api([&] {
    object_at(event).graph = gpu().capturing.contains(stream) ? gpu().capturing[stream] : nullptr;
    gpu().submit(stream, Marker{true});
    event->position = gpu().latest;
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned) {
  return cudaEventRecord(event, stream);
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return api([&] {
    for (cudaEvent_t event : {start, end}) {
      require(object_at(event).is_timed && event->position, cudaErrorInvalidResourceHandle);
    }
    wait_for({*start->position, *end->position});
    result(ms) = static_cast<float>(microseconds_between(*start->position, *end->position) / 1000);
  });
}

/// A stream that waits for an event of a capture joins that capture.
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  return api([&] {
    const auto is_of_event = [&](const auto& capture) { return capture.second == object_at(event).graph; };
    if (std::ranges::any_of(gpu().capturing, is_of_event)) gpu().capturing[stream] = event->graph;
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void* userData) {
  return api([&] { gpu().submit(stream, HostCall{[=] { fn(userData); }}); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* userData, unsigned) {
  return api([&] { callback(stream, cudaDeviceSynchronize(), userData); });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode) {
  return api([&] {
    require(!gpu().capturing.contains(stream), cudaErrorIllegalState);
    gpu().capturing[stream] = new CUgraph_st;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* pGraph) {
  return api([&] {
    require(gpu().capturing.contains(stream), cudaErrorIllegalState);
    result(pGraph) = static_cast<CUgraph_st*>(gpu().capturing[stream]);
    std::erase_if(gpu().capturing, [&](const auto& capture) { return capture.second == *pGraph; });
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* pCaptureStatus) {
  return api([&] {
    result(pCaptureStatus) =
        gpu().capturing.contains(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone;
  });
}

cudaError_t cudaGraphCreate(cudaGraph_t* pGraph, unsigned) {
  return api([&] { result(pGraph) = new CUgraph_st; });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t*, size_t,
                                   const cudaKernelNodeParams* pNodeParams) {
  return add_node(pGraphNode, graph, [&] { return launch_in(pNodeParams); });
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t*, size_t,
                                     void* dst, const void* src, size_t count, cudaMemcpyKind) {
  return add_node(pGraphNode, graph, [&] { return gpu().copy_of(dst, src, count); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* numNodes) {
  return api([&] {
    std::size_t count = 0;
    for (Graph::Node& node : object_at(graph).nodes) {
      if (nodes != nullptr && count == result(numNodes)) break;
      if (nodes != nullptr) nodes[count] = reinterpret_cast<cudaGraphNode_t>(&node);
      ++count;
    }
    result(numNodes) = count;
  });
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t*, size_t) {
  return add_node(pGraphNode, graph, [] { return Marker{}; });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* pGraphExec, cudaGraph_t graph, unsigned long long) {
  return api([&] {
    result(pGraphExec) = new CUgraphExec_st;
    for (const Graph::Node& node : object_at(graph).nodes) (*pGraphExec)->nodes.push_back({node.work, &node});
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* pGraphExec, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiate(pGraphExec, graph, flags);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t hGraphExec, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* pNodeParams) {
  return api([&] {
    auto& nodes = object_at(hGraphExec).nodes;
    const auto copy = std::ranges::find(nodes, reinterpret_cast<const Graph::Node*>(node), &Graph::Node::original);
    require(copy != nodes.end());
    copy->work = launch_in(pNodeParams);
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t hGraphExec, cudaGraph_t hGraph,
                                cudaGraphExecUpdateResultInfo* resultInfo) {
  return api([&] {
    const bool matches = object_at(hGraphExec).nodes.size() == object_at(hGraph).nodes.size();
    result(resultInfo) = {matches ? cudaGraphExecUpdateSuccess : cudaGraphExecUpdateErrorTopologyChanged};
    require(matches, cudaErrorGraphExecUpdateFailure);
    auto source = hGraph->nodes.begin();
    for (Graph::Node& node : hGraphExec->nodes) node.work = (source++)->work;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t) {
  return api([&] {
    gpu().submit(nullptr, Marker{});
    for (const Graph::Node& node : object_at(graphExec).nodes) {
      gpu().latest =
          schedule(node.work, {.after = {gpu().latest}, .is_in_graph = true, .may_be_timed = gpu().has_timed_events});
    }
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api([&] { delete &object_at(graph); });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  return api([&] { delete &object_at(graphExec); });
}
}
