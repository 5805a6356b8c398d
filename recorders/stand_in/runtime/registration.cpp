// The calls that nvcc generates: they register a program's code before main, and turn <<<...>>> into a launch.
#include <cuda_runtime_api.h>

#include <array>

#include "stand_in/gpu.hpp"
#include "stand_in/handles.hpp"
#include "stand_in/modules.hpp"

using namespace smsp::record;

namespace {

/// What <<<...>>> has said, until the kernel's stub takes it. An argument may itself launch a kernel. It has no
/// destructor, since the program's may launch too.
struct Configurations {
  std::array<cudaLaunchConfig_t, 16> stack;
  std::size_t count = 0;
};

thread_local Configurations configurations;

}  // namespace

extern "C" {

void** smsp_register_fat_binary(const void* wrapper, int runtime_version) {
  Handle module;
  driver_api([&] { module = {&add_module({.registered = wrapper, .is_of_cuda_12 = runtime_version < 13000})}; });
  return module;
}

void __cudaRegisterFatBinaryEnd(void**) {}

/// A graph, or the destructor of another library, may still launch its kernels.
void __cudaUnregisterFatBinary(void**) {}

void __cudaRegisterFunction(void** module, const char* stub, char* /*address*/, const char* name) {
  driver_api([&] { register_kernel(object_at<Module>(module), stub, name); });
}

void __cudaRegisterVar(void** module, char* shadow, char* /*address*/, const char* name) {
  driver_api([&] { register_variable(object_at<Module>(module), shadow, name); });
}

void __cudaRegisterManagedVar(void** module, void** pointer, char* /*address*/, const char* name) {
  driver_api([&] { object_at<Module>(module).managed.emplace_back(name, pointer); });
}

char __cudaInitModule(void** module) {
  return static_cast<char>(api([&] { object_at<Module>(module).load_registered(); }) == cudaSuccess);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  if (configurations.count == configurations.stack.size()) return runtime_result(CUDA_ERROR_OUT_OF_MEMORY);
  configurations.stack[configurations.count++] = {grid, block, shared_bytes, stream};
  return cudaSuccess;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, cudaStream_t* stream) {
  if (configurations.count == 0) return last_error() = cudaErrorMissingConfiguration;
  const cudaLaunchConfig_t& config = configurations.stack[--configurations.count];
  *grid = config.gridDim;
  *block = config.blockDim;
  *shared_bytes = config.dynamicSmemBytes;
  *stream = config.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* stub) { return cudaGetKernel(kernel, stub); }

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                               cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
}
