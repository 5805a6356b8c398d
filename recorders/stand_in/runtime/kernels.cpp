// The runtime's calls that query and launch kernels.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <climits>

#include "stand_in/gpu.hpp"
#include "stand_in/handles.hpp"
#include "stand_in/modules.hpp"

using namespace smsp::record;

namespace {

/// The driver's attributes are laid out and numbered as the runtime's are.
CUlaunchConfig driver_config(const cudaLaunchConfig_t& config) {
  static_assert(sizeof(CUlaunchAttribute) == sizeof(cudaLaunchAttribute));
  return {config.gridDim.x,
          config.gridDim.y,
          config.gridDim.z,
          config.blockDim.x,
          config.blockDim.y,
          config.blockDim.z,
          static_cast<unsigned>(std::min<std::size_t>(config.dynamicSmemBytes, UINT_MAX)),
          config.stream,
          reinterpret_cast<CUlaunchAttribute*>(config.attrs),
          config.numAttrs};
}

template <class Call>
cudaError_t with_config(const cudaLaunchConfig_t* config, Call call) {
  if (config == nullptr) return runtime_result(CUDA_ERROR_INVALID_VALUE);
  const CUlaunchConfig same = driver_config(*config);
  return runtime_result(call(&same));
}

}  // namespace

extern "C" {

cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* stub) {
  return api([&] { result(kernel) = Handle{&registered_kernel(stub)}; });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
  return with_config(config, [&](auto* same) { return cuLaunchKernelEx(same, Handle{function}, arguments, nullptr); });
}

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  const cudaLaunchConfig_t config{grid, block, shared_bytes, stream};
  return cudaLaunchKernelExC(&config, function, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  cudaLaunchAttribute cooperative{cudaLaunchAttributeCooperative};
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{grid, block, shared_bytes, stream, &cooperative, 1};
  return cudaLaunchKernelExC(&config, function, arguments);
}

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function, const cudaLaunchConfig_t* config) {
  return with_config(config,
                     [&](auto* same) { return cuOccupancyMaxActiveClusters(clusters, Handle{function}, same); });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* function, const cudaLaunchConfig_t* config) {
  return with_config(config,
                     [&](auto* same) { return cuOccupancyMaxPotentialClusterSize(blocks, Handle{function}, same); });
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute, int value, int ordinal) {
  return runtime_result(cuKernelSetAttribute(static_cast<CUfunction_attribute>(attribute), value, kernel, ordinal));
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return api([&] {
    const auto get = [&](CUfunction_attribute attribute) {
      int value = 0;
      checked(cuFuncGetAttribute(&value, attribute, Handle{function}));
      return value;
    };
    result(attributes) = {static_cast<size_t>(get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)),
                          static_cast<size_t>(get(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES)),
                          static_cast<size_t>(get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)),
                          get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                          get(CU_FUNC_ATTRIBUTE_NUM_REGS),
                          get(CU_FUNC_ATTRIBUTE_PTX_VERSION),
                          get(CU_FUNC_ATTRIBUTE_BINARY_VERSION),
                          get(CU_FUNC_ATTRIBUTE_CACHE_MODE_CA),
                          get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES),
                          get(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT),
                          get(CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET),
                          get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                          get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                          get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH),
                          get(CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE),
                          get(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)};
  });
}
}
