// The driver's calls that query and launch kernels.
#include <algorithm>

#include "stand_in/contexts.hpp"
#include "stand_in/host.hpp"
#include "stand_in/launches.hpp"
#include "stand_in/streams.hpp"

using namespace smsp::record;

namespace {

int constant_bytes_of(const Module& module) {
  std::uint64_t bytes = 0;
  for (const auto& [name, variable] : module.cubin->variables) {
    if (variable.constant) bytes = std::max(bytes, variable.extent.offset + variable.extent.bytes);
  }
  return static_cast<int>(bytes);
}

int attribute_of(const Kernel& kernel, CUfunction_attribute attribute) {
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return kernel.most_threads();
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return kernel.static_shared_bytes();
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return constant_bytes_of(*kernel.module);
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return kernel.code->local_bytes;
    case CU_FUNC_ATTRIBUTE_NUM_REGS: return kernel.code->registers;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION: return kernel.module->cubin->ptx_capability;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return kernel.module->cubin->capability;
    case CU_FUNC_ATTRIBUTE_CACHE_MODE_CA: return 0;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return kernel.dynamic_shared_limit();
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: return kernel.shared_carveout_percent;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET: return kernel.code->cluster ? 1 : 0;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH: return static_cast<int>(kernel.required_cluster[0]);
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT: return static_cast<int>(kernel.required_cluster[1]);
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH: return static_cast<int>(kernel.required_cluster[2]);
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED: return kernel.large_clusters ? 1 : 0;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE: return kernel.cluster_policy;
    default: throw Refusal{cudaErrorInvalidValue};
  }
}

int most_dynamic_shared_bytes(const Kernel& kernel) {
  return device().shared_bytes - device().shared_reserved - kernel.static_shared_bytes();
}

void change_attribute(Kernel& kernel, CUfunction_attribute attribute, int value) {
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      require(value >= 0 && value <= most_dynamic_shared_bytes(kernel));
      kernel.most_dynamic_shared_bytes = value;
      break;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      require(value >= CU_SHAREDMEM_CARVEOUT_DEFAULT && value <= CU_SHAREDMEM_CARVEOUT_MAX_SHARED);
      kernel.shared_carveout_percent = value;
      break;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH: kernel.required_cluster[0] = value; break;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT: kernel.required_cluster[1] = value; break;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH: kernel.required_cluster[2] = value; break;
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED: kernel.large_clusters = value != 0; break;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE: kernel.cluster_policy = value; break;
    default: throw Refusal{cudaErrorInvalidValue};
  }
}

}  // namespace

extern "C" {

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra) {
  return driver_api(
      [&] { submit(stream_at(result(config).hStream), launch_work(result(config), function, arguments, extra)); });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_bytes, CUstream stream, void** arguments,
                        void** extra) {
  const CUlaunchConfig config{grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream};
  return cuLaunchKernelEx(&config, function, arguments, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                                   CUstream stream, void** arguments) {
  CUlaunchAttribute cooperative{CU_LAUNCH_ATTRIBUTE_COOPERATIVE};
  cooperative.value.cooperative = 1;
  const CUlaunchConfig config{grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream, &cooperative, 1};
  return cuLaunchKernelEx(&config, function, arguments, nullptr);
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return driver_api([&] { result(value) = attribute_of(kernel_at(function), attribute); });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return driver_api([&] { change_attribute(kernel_at(function), attribute, value); });
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference) {
  return driver_api([&] {
    require(preference <= CU_FUNC_CACHE_PREFER_EQUAL);
    kernel_at(function).cache = preference;
  });
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig) { return cuFuncLoad(function); }

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return driver_api([&] { result(name) = registered_kernel(function).name.c_str(); });
}

CUresult cuFuncGetModule(CUmodule* module, CUfunction function) {
  return driver_api([&] { result(module) = Handle{registered_kernel(function).module}; });
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  return driver_api([&] {
    const std::vector<Extent>& parameters = kernel_at(function).code->parameters;
    require(index < parameters.size());
    result(offset) = parameters[index].offset;
    give(bytes, parameters[index].bytes);
  });
}

CUresult cuFuncGetParamCount(CUfunction function, size_t* count) {
  return driver_api([&] { result(count) = kernel_at(function).code->parameters.size(); });
}

CUresult cuFuncLoad(CUfunction function) {
  return driver_api([&] { kernel_at(function); });
}

CUresult cuFuncIsLoaded(CUfunctionLoadingState* state, CUfunction function) {
  return driver_api([&] {
    result(state) = registered_kernel(function).code != nullptr ? CU_FUNCTION_LOADING_STATE_LOADED
                                                                : CU_FUNCTION_LOADING_STATE_UNLOADED;
  });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return driver_api([&] { result(function) = Handle{&kernel_at(kernel)}; });
}

CUresult cuKernelGetLibrary(CUlibrary* library, CUkernel kernel) {
  return driver_api([&] { result(library) = Handle{registered_kernel(kernel).module}; });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel, CUdevice ordinal) {
  return on_device(ordinal, [&] { result(value) = attribute_of(kernel_at(kernel), attribute); });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice ordinal) {
  return on_device(ordinal, [&] { change_attribute(kernel_at(kernel), attribute, value); });
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache preference, CUdevice ordinal) {
  return on_device(ordinal, [&] { checked(cuFuncSetCacheConfig(Handle{kernel}, preference)); });
}

CUresult cuKernelGetName(const char** name, CUkernel kernel) { return cuFuncGetName(name, Handle{kernel}); }
CUresult cuKernelGetParamCount(CUkernel kernel, size_t* count) { return cuFuncGetParamCount(Handle{kernel}, count); }

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* bytes) {
  return cuFuncGetParamInfo(Handle{kernel}, index, offset, bytes);
}
}
