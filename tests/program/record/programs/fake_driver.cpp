#include "fake_driver.hpp"

#include <cupti.h>
#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>
#include <vector>

struct CUfunc_st {
  std::string name;
};

struct CUgraphNode_st : fake::Node {
  std::array<void*, 2> parameters{};
  std::uint64_t id = 0;
};

struct CUgraph_st {
  std::list<CUgraphNode_st> nodes;
};

struct CUgraphExec_st {
  CUgraph graph = nullptr;
  std::list<CUgraphNode_st> kernels;  ///< copies
};

namespace {

constexpr std::size_t kChunkBytes = 2 << 20;
constexpr std::size_t kReservedChunks = 8;

struct State {
  CUpti_CallbackFunc callback = nullptr;
  CUpti_BuffersCallbackRequestFunc give_buffer = nullptr;
  CUpti_BuffersCallbackCompleteFunc take_buffer = nullptr;
  std::uint32_t next_id = 1;
  std::list<CUfunc_st> functions;
  std::map<CUdeviceptr, std::vector<char>> allocations;
  std::vector<char> reserved;
  std::size_t mapped_chunks = 0;
  char* variable = nullptr;
  int device = 0;
  CUstream stream = nullptr;
  std::list<CUgraph_st> graphs;
  std::list<CUgraphExec_st> executables;
  std::vector<CUpti_ActivityKernel9> ended;
};

State state;

/// Runs `body` between the two callbacks of a call. It gets the call's correlation id.
template <class Body>
void call(CUpti_CallbackId id, const void* arguments, CUresult outcome, Body body) {
  CUpti_CallbackData data{
      .callbackSite = CUPTI_API_ENTER, .functionParams = arguments, .functionReturnValue = &outcome};
  data.correlationId = state.next_id++;
  state.callback(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
  if (outcome == CUDA_SUCCESS) body(data.correlationId);
  data.callbackSite = CUPTI_API_EXIT;
  state.callback(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
}

void report_end(std::uint32_t id, CUfunction function, unsigned blocks, std::uint64_t nanoseconds) {
  CUpti_ActivityKernel9 record{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
  record.start = 1000;
  record.end = record.start + nanoseconds;
  record.gridX = static_cast<int>(blocks);
  record.gridY = record.gridZ = 1;
  record.correlationId = id;
  record.name = function->name.c_str();
  state.ended.push_back(record);
}

/// As on a GPU, nothing ties the copy of a child graph's node to its original.
void copy_kernels(CUgraph graph, CUgraphExec executable) {
  for (CUgraphNode_st& node : graph->nodes) {
    if (node.child != nullptr) {
      copy_kernels(node.child, executable);
      continue;
    }
    CUpti_GraphData cloned{.node = &executable->kernels.emplace_back(node), .originalNode = &node};
    cloned.node->id = state.next_id++;
    if (graph != executable->graph) continue;
    const CUpti_ResourceData resource{.resourceDescriptor = &cloned};
    state.callback(nullptr, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, &resource);
  }
}

bool is_mapped(CUdeviceptr address) {
  return address - reinterpret_cast<CUdeviceptr>(state.reserved.data()) < state.mapped_chunks * kChunkBytes;
}

}  // namespace

namespace fake {

void start() {
  void* recorder = dlopen(std::getenv("CUDA_INJECTION64_PATH"), RTLD_NOW);
  reinterpret_cast<int (*)()>(dlsym(recorder, "InitializeInjection"))();
}

CUfunction load(const std::string& cubin, const std::string& kernel) {
  CUfunction function = &state.functions.emplace_back(CUfunc_st{kernel});
  auto* module = reinterpret_cast<CUmodule>(function);
  const cuModuleLoadData_params arguments{&module, cubin.data()};
  call(CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData, &arguments, CUDA_SUCCESS, [&](std::uint32_t id) {
    CUpti_ModuleResourceData loaded{id, cubin.size(), cubin.data()};
    const CUpti_ResourceData resource{.resourceDescriptor = &loaded};
    state.callback(nullptr, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED, &resource);
  });
  return function;
}

char* allocate(std::size_t bytes) {
  std::vector<char> memory(bytes);
  char* start = memory.data();
  state.allocations[reinterpret_cast<CUdeviceptr>(start)] = std::move(memory);
  return start;
}

char* allocate_variable(std::size_t bytes) { return state.variable = allocate(bytes); }

char* allocate_expandable(std::size_t chunks) {
  state.reserved.resize(kReservedChunks * kChunkBytes);
  state.mapped_chunks = chunks;
  return state.reserved.data();
}

void set_device(int device) { state.device = device; }

void use_stream(int number) {
  static std::array<char, 4> streams;
  state.stream = number == 0 ? nullptr : reinterpret_cast<CUstream>(&streams.at(number));
}

void record_event() {
  const cuEventRecord_params arguments{nullptr, state.stream};
  call(CUPTI_DRIVER_TRACE_CBID_cuEventRecord, &arguments, CUDA_SUCCESS, [](std::uint32_t) {});
}

void wait_for_event() {
  const cuStreamWaitEvent_params arguments{state.stream};
  call(CUPTI_DRIVER_TRACE_CBID_cuStreamWaitEvent, &arguments, CUDA_SUCCESS, [](std::uint32_t) {});
}

void upload(char* to, const std::string& bytes) {
  const cuMemcpyHtoDAsync_v2_params arguments{reinterpret_cast<CUdeviceptr>(to), bytes.data(), bytes.size(),
                                              state.stream};
  call(CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoDAsync_v2, &arguments, CUDA_SUCCESS,
       [&](std::uint32_t) { bytes.copy(to, bytes.size()); });
}

CUgraph graph_of(const std::vector<Node>& nodes) {
  CUgraph_st& graph = state.graphs.emplace_back();
  for (const Node& node : nodes) {
    CUgraphNode_st& added = graph.nodes.emplace_back(CUgraphNode_st{node});
    added.id = state.next_id++;
    added.parameters = {&added.in, &added.in};
  }
  return &graph;
}

CUgraphExec instantiate(CUgraph graph) {
  CUgraphExec executable = &state.executables.emplace_back(CUgraphExec_st{graph});
  const cuGraphInstantiateWithFlags_params arguments{&executable, graph};
  call(CUPTI_DRIVER_TRACE_CBID_cuGraphInstantiateWithFlags, &arguments, CUDA_SUCCESS,
       [&](std::uint32_t) { copy_kernels(graph, executable); });
  return executable;
}

void set_child(CUgraphExec executable, CUgraph child) {
  const cuGraphExecChildGraphNodeSetParams_params arguments{executable, &executable->graph->nodes.front(), child};
  call(CUPTI_DRIVER_TRACE_CBID_cuGraphExecChildGraphNodeSetParams, &arguments, CUDA_SUCCESS, [](std::uint32_t) {});
}

void launch(CUgraphExec executable) {
  const cuGraphLaunch_params arguments{executable};
  call(CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, &arguments, CUDA_SUCCESS, [&](std::uint32_t id) {
    for (auto node = executable->kernels.rbegin(); node != executable->kernels.rend(); ++node) {
      report_end(id, node->function, 1, node->nanoseconds);
      cuptiGetGraphNodeId(&*node, &state.ended.back().graphNodeId);
    }
  });
}

void launch(CUfunction function, unsigned blocks, void* in, char* out, std::uint64_t nanoseconds, bool succeeds) {
  std::array<void*, 2> parameters = {&in, &out};
  const cuLaunchKernel_params arguments{function, blocks, 1, 1, 32, 1, 1, 0, state.stream, parameters.data()};
  const CUresult outcome = succeeds ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
  call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &arguments, outcome, [&](std::uint32_t id) {
    ++*out;
    report_end(id, function, blocks, nanoseconds);
  });
}

void synchronize() {
  call(CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, nullptr, CUDA_SUCCESS, [](std::uint32_t) {});
}

}  // namespace fake

extern "C" {

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc callback, void*) {
  state.callback = callback;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted) {
  state.give_buffer = funcBufferRequested;
  state.take_buffer = funcBufferCompleted;
  return CUPTI_SUCCESS;
}

/// Each record goes in a buffer of its own.
CUptiResult cuptiActivityFlushAll(std::uint32_t) {
  for (const CUpti_ActivityKernel9& record : state.ended) {
    std::uint8_t* buffer = nullptr;
    std::size_t bytes = 0;
    std::size_t most_records = 0;
    state.give_buffer(&buffer, &bytes, &most_records);
    std::memcpy(buffer, &record, sizeof record);
    state.take_buffer(nullptr, 0, buffer, bytes, sizeof record);
  }
  state.ended.clear();
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t, CUpti_Activity** record) {
  if (*record != nullptr) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = reinterpret_cast<CUpti_Activity*>(buffer);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, std::uint64_t* nodeId) {
  *nodeId = node->id;
  return CUPTI_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  *device = state.device;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* pi, CUdevice_attribute attrib, CUdevice dev) {
  *pi = 0;
  if (attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) *pi = dev == 0 ? 9 : 8;
  if (attrib == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) *pi = dev == 0 ? 132 : 108;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int len, CUdevice dev) {
  std::snprintf(name, len, "%s", dev == 0 ? "NVIDIA H100 80GB HBM3" : "NVIDIA A100-SXM4-40GB");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice dev) {
  uuid->bytes[0] = static_cast<char>(dev);
  return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph hGraph, CUgraphNode* nodes, std::size_t* numNodes) {
  *numNodes = hGraph->nodes.size();
  for (CUgraphNode_st& node : hGraph->nodes) {
    if (nodes != nullptr) *nodes++ = &node;
  }
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode hNode, CUgraphNodeType* type) {
  *type = hNode->child != nullptr ? CU_GRAPH_NODE_TYPE_GRAPH : CU_GRAPH_NODE_TYPE_KERNEL;
  return CUDA_SUCCESS;
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode hNode, CUgraph* phGraph) {
  *phGraph = hNode->child;
  return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode hNode, CUDA_KERNEL_NODE_PARAMS* nodeParams) {
  *nodeParams = {hNode->function, 1, 1, 1, 32, 1, 1, 0, hNode->parameters.data()};
  return CUDA_SUCCESS;
}

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr ptr) {
  if (attribute == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) {
    *static_cast<CUmemorytype*>(data) = CU_MEMORYTYPE_DEVICE;
    return state.allocations.contains(ptr) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
  }
  if (!is_mapped(ptr)) return CUDA_ERROR_INVALID_VALUE;
  *static_cast<std::uint64_t*>(data) = attribute == CU_POINTER_ATTRIBUTE_RANGE_SIZE
                                           ? state.reserved.size()
                                           : reinterpret_cast<std::uint64_t>(state.reserved.data());
  return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char** name, CUfunction hfunc) {
  *name = hfunc->name.c_str();
  return CUDA_SUCCESS;
}

CUresult cuFuncGetModule(CUmodule* hmod, CUfunction hfunc) {
  *hmod = reinterpret_cast<CUmodule>(hfunc);
  return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction, std::size_t paramIndex, std::size_t* paramOffset, std::size_t* paramSize) {
  *paramSize = sizeof(void*);
  *paramOffset = paramIndex * *paramSize;
  return paramIndex < 2 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemGetAddressRange(CUdeviceptr* pbase, std::size_t* psize, CUdeviceptr dptr) {
  if (is_mapped(dptr)) {
    *pbase = dptr - (dptr - reinterpret_cast<CUdeviceptr>(state.reserved.data())) % kChunkBytes;
    *psize = kChunkBytes;
    return CUDA_SUCCESS;
  }
  for (const auto& [start, memory] : state.allocations) {
    *pbase = start;
    *psize = memory.size();
    if (dptr >= start && dptr < start + memory.size()) return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetGlobal(CUdeviceptr* dptr, std::size_t*, CUmodule, const char*) {
  *dptr = reinterpret_cast<CUdeviceptr>(state.variable);
  return state.variable != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, std::size_t ByteCount, CUstream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  std::memcpy(reinterpret_cast<void*>(dst), reinterpret_cast<void*>(src), ByteCount);
  return CUDA_SUCCESS;
}
}

#define SMSP_RETURNS(value, name)          \
  extern "C" int fake_##name() asm(#name); \
  int fake_##name() { return value; }

SMSP_RETURNS(0, cuptiActivityEnable)
SMSP_RETURNS(0, cuptiEnableCallback)
SMSP_RETURNS(0, cuMemHostRegister_v2)
SMSP_RETURNS(0, cuStreamGetCtx)
SMSP_RETURNS(0, cuStreamGetFlags)
SMSP_RETURNS(0, cuStreamIsCapturing)
SMSP_RETURNS(0, cuStreamQuery)
SMSP_RETURNS(0, cuThreadExchangeStreamCaptureMode)
SMSP_RETURNS(1, cuptiGetResultString)
SMSP_RETURNS(1, cuFuncGetAttribute)
SMSP_RETURNS(1, cuGraphGetEdges_v2)
SMSP_RETURNS(1, cuGraphKernelNodeGetAttribute)
SMSP_RETURNS(1, cuGraphMemcpyNodeGetParams)
SMSP_RETURNS(1, cuGraphMemsetNodeGetParams)
SMSP_RETURNS(1, cuKernelGetFunction)
SMSP_RETURNS(1, cuKernelGetName)
SMSP_RETURNS(1, cuKernelGetParamInfo)
