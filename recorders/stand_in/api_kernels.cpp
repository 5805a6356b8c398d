// The calls by which nvcc's generated code registers kernels, and the runtime's calls that query and launch them. Every
// kind of handle for a kernel is the address of its stub on the host.
#include <span>

#include "stand_in/gpu.hpp"

using namespace smsp::record;

namespace {

/// What <<<...>>> has said, until the kernel's stub takes it. An argument may itself launch a kernel.
std::vector<cudaLaunchConfig_t>& configurations() {
  thread_local std::vector<cudaLaunchConfig_t> stack;
  return stack;
}

Module& module_of(void** handle) { return *reinterpret_cast<Module*>(handle); }

Sizes sizes_of(dim3 sizes) { return {sizes.x, sizes.y, sizes.z}; }

LaunchRecord shape_in(const cudaLaunchConfig_t* config) {
  require(config != nullptr);
  LaunchRecord shape{.grid = sizes_of(config->gridDim),
                     .block = sizes_of(config->blockDim),
                     .dynamic_shared_bytes = config->dynamicSmemBytes};
  for (const auto& attribute : std::span(config->attrs, config->numAttrs)) {
    const cudaLaunchAttributeValue& value = attribute.val;
    if (attribute.id == cudaLaunchAttributeClusterDimension && value.clusterDim.x > 0) {
      shape.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
    } else if (attribute.id == cudaLaunchAttributeCooperative) {
      shape.cooperative = value.cooperative != 0;
    } else if (attribute.id == cudaLaunchAttributeProgrammaticStreamSerialization) {
      shape.programmatic = value.programmaticStreamSerializationAllowed != 0;
    } else if (attribute.id == cudaLaunchAttributePreferredSharedMemoryCarveout) {
      shape.shared_carveout_percent = static_cast<int>(value.sharedMemCarveout);
    }
  }
  return shape;
}

int count_of(const Sizes& sizes) { return static_cast<int>(sizes[0] * sizes[1] * sizes[2]); }

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* fat_binary) {
  Module* module = nullptr;
  api([&] { module = &gpu().modules.add(fat_binary); });
  return reinterpret_cast<void**>(module);
}

void __cudaRegisterFunction(void** handle, const char* stub, char* /*address*/, const char* name) {
  api([&] { gpu().modules.add_kernel(module_of(handle), stub, name); });
}

void __cudaRegisterVar(void** handle, char* shadow, char* /*address*/, const char* name) {
  api([&] { gpu().modules.add_variable(module_of(handle), shadow, name); });
}

void __cudaRegisterManagedVar(void** handle, void** pointer, char* /*address*/, const char* name) {
  api([&] { module_of(handle).managed.emplace_back(name, pointer); });
}

char __cudaInitModule(void** handle) {
  return static_cast<char>(api([&] { Modules::load(module_of(handle)); }) == cudaSuccess);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  configurations().push_back({grid, block, shared_bytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, cudaStream_t* stream) {
  if (configurations().empty()) return last_error() = cudaErrorMissingConfiguration;
  const cudaLaunchConfig_t& config = configurations().back();
  *grid = config.gridDim;
  *block = config.blockDim;
  *shared_bytes = config.dynamicSmemBytes;
  *stream = config.stream;
  configurations().pop_back();
  return cudaSuccess;
}

cudaError_t cudaGetKernel(cudaKernel_t* kernelPtr, const void* entryFuncAddr) {
  return api([&] { result(kernelPtr) = static_cast<cudaKernel_t>(const_cast<void*>(entryFuncAddr)); });
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) { return cudaGetKernel(kernel, stub); }

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* functionPtr, const void* symbolPtr) {
  return api([&] { result(functionPtr) = static_cast<cudaFunction_t>(const_cast<void*>(symbolPtr)); });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* func, void** args) {
  return api([&] {
    const LaunchRecord shape = shape_in(config);
    gpu().submit(config->stream, gpu().launch_of(func, shape, args, config->stream));
  });
}

cudaError_t cudaLaunchKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args, size_t sharedMem,
                             cudaStream_t stream) {
  const cudaLaunchConfig_t config{gridDim, blockDim, sharedMem, stream};
  return cudaLaunchKernelExC(&config, func, args);
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                               cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args, size_t sharedMem,
                                        cudaStream_t stream) {
  cudaLaunchAttribute cooperative{cudaLaunchAttributeCooperative};
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{gridDim, blockDim, sharedMem, stream, &cooperative, 1};
  return cudaLaunchKernelExC(&config, func, args);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void* func) {
  return api([&] {
    const Kernel& kernel = gpu().modules.kernel(func);
    result(attr) = {.sharedSizeBytes = static_cast<size_t>(kernel.static_shared_bytes()),
                    .localSizeBytes = static_cast<size_t>(kernel.code->local_bytes),
                    .maxThreadsPerBlock = kernel.most_threads(),
                    .numRegs = kernel.code->registers,
                    .ptxVersion = kernel.module->cubin->ptx_capability,
                    .binaryVersion = device().capability,
                    .maxDynamicSharedSizeBytes = kernel.dynamic_shared_limit(),
                    .preferredShmemCarveout = kernel.shared_carveout_percent,
                    .clusterDimMustBeSet = kernel.code->cluster ? 1 : 0,
                    .requiredClusterWidth = static_cast<int>(kernel.required_cluster[0]),
                    .requiredClusterHeight = static_cast<int>(kernel.required_cluster[1]),
                    .requiredClusterDepth = static_cast<int>(kernel.required_cluster[2]),
                    .nonPortableClusterSizeAllowed = kernel.large_clusters ? 1 : 0};
    for (const auto& [name, variable] : kernel.module->cubin->variables) {
      if (variable.constant) attr->constSizeBytes += variable.extent.bytes;
    }
  });
}

cudaError_t cudaFuncSetAttribute(const void* func, cudaFuncAttribute attr, int value) {
  return api([&] {
    Kernel& kernel = gpu().modules.kernel(func);
    switch (attr) {
      case cudaFuncAttributeMaxDynamicSharedMemorySize:
        require(value >= 0 && value <= device().shared_bytes - device().shared_reserved - kernel.static_shared_bytes());
        kernel.most_dynamic_shared_bytes = value;
        break;
      case cudaFuncAttributePreferredSharedMemoryCarveout:
        require(value >= cudaSharedmemCarveoutDefault && value <= cudaSharedmemCarveoutMaxShared);
        kernel.shared_carveout_percent = value;
        break;
      case cudaFuncAttributeRequiredClusterWidth: kernel.required_cluster[0] = value; break;
      case cudaFuncAttributeRequiredClusterHeight: kernel.required_cluster[1] = value; break;
      case cudaFuncAttributeRequiredClusterDepth: kernel.required_cluster[2] = value; break;
      case cudaFuncAttributeNonPortableClusterSizeAllowed: kernel.large_clusters = value != 0; break;
      default: break;
    }
  });
}

cudaError_t cudaFuncGetName(const char** name, const void* func) {
  return api([&] { result(name) = gpu().modules.kernel(func).name.c_str(); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* numBlocks, const void* func, int blockSize,
                                                          size_t dynamicSMemSize) {
  return api([&] { result(numBlocks) = gpu().modules.kernel(func).occupancy(blockSize, dynamicSMemSize).blocks; });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* numBlocks, const void* func, int blockSize,
                                                                   size_t dynamicSMemSize, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(numBlocks, func, blockSize, dynamicSMemSize);
}

cudaError_t cudaOccupancyMaxActiveClusters(int* numClusters, const void* func, const cudaLaunchConfig_t* launchConfig) {
  return api([&] {
    const Kernel& kernel = gpu().modules.kernel(func);
    const LaunchRecord shape = shape_in(launchConfig);
    const int cluster_blocks = count_of(shape.cluster.value_or(kernel.required_cluster));
    require(cluster_blocks > 0 && cluster_blocks <= kernel.largest_cluster(), cudaErrorInvalidClusterSize);
    result(numClusters) = kernel.occupancy(count_of(shape.block), shape.dynamic_shared_bytes, cluster_blocks).clusters;
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* clusterSize, const void* func, const cudaLaunchConfig_t*) {
  return api([&] {
    const Kernel& kernel = gpu().modules.kernel(func);
    const int required = count_of(kernel.required_cluster);
    result(clusterSize) = required > 0 ? required : kernel.largest_cluster();
  });
}
}
