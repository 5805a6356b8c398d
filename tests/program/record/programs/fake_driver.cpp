#include "fake_driver.hpp"

#include <cupti.h>
#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>
#include <vector>

struct CUfunc_st {
  std::string name;
};

namespace {

struct State {
  CUpti_CallbackFunc callback = nullptr;
  CUpti_BuffersCallbackRequestFunc give_buffer = nullptr;
  CUpti_BuffersCallbackCompleteFunc take_buffer = nullptr;
  std::uint32_t next_id = 1;
  std::list<CUfunc_st> functions;
  std::map<CUdeviceptr, std::vector<char>> allocations;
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

void launch(CUfunction function, unsigned blocks, void* in, char* out, std::uint64_t nanoseconds, bool succeeds) {
  std::array<void*, 2> parameters = {&in, &out};
  const cuLaunchKernel_params arguments{function, blocks, 1, 1, 32, 1, 1, 0, nullptr, parameters.data()};
  const CUresult outcome = succeeds ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
  call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &arguments, outcome, [&](std::uint32_t id) {
    ++*out;
    CUpti_ActivityKernel9 record{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL};
    record.start = 1000;
    record.end = record.start + nanoseconds;
    record.gridX = static_cast<int>(blocks);
    record.gridY = record.gridZ = 1;
    record.correlationId = id;
    record.name = function->name.c_str();
    state.ended.push_back(record);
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
  for (const auto& [start, memory] : state.allocations) {
    *pbase = start;
    *psize = memory.size();
    if (dptr >= start && dptr < start + memory.size()) return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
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
SMSP_RETURNS(0, cuStreamIsCapturing)
SMSP_RETURNS(0, cuThreadExchangeStreamCaptureMode)
SMSP_RETURNS(1, cuptiGetResultString)
SMSP_RETURNS(1, cuCtxGetDevice)
SMSP_RETURNS(1, cuDeviceGetName)
SMSP_RETURNS(1, cuFuncGetAttribute)
SMSP_RETURNS(1, cuGraphChildGraphNodeGetGraph)
SMSP_RETURNS(1, cuGraphGetEdges_v2)
SMSP_RETURNS(1, cuGraphGetNodes)
SMSP_RETURNS(1, cuGraphKernelNodeGetAttribute)
SMSP_RETURNS(1, cuGraphKernelNodeGetParams_v2)
SMSP_RETURNS(1, cuGraphMemcpyNodeGetParams)
SMSP_RETURNS(1, cuGraphMemsetNodeGetParams)
SMSP_RETURNS(1, cuGraphNodeGetType)
SMSP_RETURNS(1, cuKernelGetFunction)
SMSP_RETURNS(1, cuKernelGetName)
SMSP_RETURNS(1, cuKernelGetParamInfo)
SMSP_RETURNS(1, cuModuleGetGlobal_v2)
