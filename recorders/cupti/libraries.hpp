// The functions of the CUDA driver and of CUPTI that the recorder calls. They are looked up in the running program, so
// that one build serves CUDA 12 and 13, and shares the copy of CUPTI that PyTorch brings.
#pragma once

#include <cuda.h>
#include <cupti.h>

#include <string>
#include <vector>

namespace smsp::record {

class SharedLibrary {
 protected:
  explicit SharedLibrary(void* handle) : handle_(handle) {}
  /// Throws std::runtime_error if the library is too old to have the function.
  [[nodiscard]] void* find(const char* name) const;

 private:
  void* handle_;
};

// cuda.h defines some names as macros for their later versions, so a name is expanded before it is quoted.
#define SMSP_QUOTE(name) #name
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define SMSP_IMPORT(name) decltype(&::name) name = reinterpret_cast<decltype(&::name)>(find(SMSP_QUOTE(name)))

struct Driver : SharedLibrary {
  Driver();

  SMSP_IMPORT(cuCtxGetDevice);
  SMSP_IMPORT(cuDeviceGetAttribute);
  SMSP_IMPORT(cuDeviceGetName);
  SMSP_IMPORT(cuDeviceGetUuid_v2);
  SMSP_IMPORT(cuFuncGetAttribute);
  SMSP_IMPORT(cuFuncGetModule);
  SMSP_IMPORT(cuFuncGetName);
  SMSP_IMPORT(cuFuncGetParamInfo);
  SMSP_IMPORT(cuGraphChildGraphNodeGetGraph);
  SMSP_IMPORT(cuGraphGetEdges_v2);
  SMSP_IMPORT(cuGraphGetNodes);
  SMSP_IMPORT(cuGraphKernelNodeGetAttribute);
  SMSP_IMPORT(cuGraphKernelNodeGetParams);
  SMSP_IMPORT(cuGraphMemcpyNodeGetParams);
  SMSP_IMPORT(cuGraphMemsetNodeGetParams);
  SMSP_IMPORT(cuGraphNodeGetType);
  SMSP_IMPORT(cuKernelGetFunction);
  SMSP_IMPORT(cuKernelGetName);
  SMSP_IMPORT(cuKernelGetParamInfo);
  SMSP_IMPORT(cuMemcpyAsync);
  SMSP_IMPORT(cuMemGetAddressRange);
  SMSP_IMPORT(cuMemHostRegister);
  SMSP_IMPORT(cuModuleGetGlobal);
  SMSP_IMPORT(cuPointerGetAttribute);
  SMSP_IMPORT(cuStreamGetCtx);
  SMSP_IMPORT(cuStreamGetFlags);
  SMSP_IMPORT(cuStreamIsCapturing);
  SMSP_IMPORT(cuStreamQuery);
  SMSP_IMPORT(cuThreadExchangeStreamCaptureMode);
};

struct Cupti : SharedLibrary {
  /// Takes the copy that the program has loaded, or else looks in `folders` and the system's.
  explicit Cupti(const std::vector<std::string>& folders);

  SMSP_IMPORT(cuptiActivityEnable);
  SMSP_IMPORT(cuptiActivityFlushAll);
  SMSP_IMPORT(cuptiActivityGetNextRecord);
  SMSP_IMPORT(cuptiActivityRegisterCallbacks);
  SMSP_IMPORT(cuptiEnableCallback);
  SMSP_IMPORT(cuptiGetGraphNodeId);
  SMSP_IMPORT(cuptiGetResultString);
  SMSP_IMPORT(cuptiSubscribe);
};

#undef SMSP_IMPORT
#undef SMSP_QUOTE

}  // namespace smsp::record
