// The runtime's calls that allocate and set memory, and that ask about it.
#include "stand_in/memory.hpp"

#include <cuda_runtime_api.h>

#include "stand_in/gpu.hpp"
#include "stand_in/modules.hpp"
#include "stand_in/streams.hpp"

using namespace smsp::record;

namespace {

/// Unlike the driver, the runtime gives a null pointer for no bytes.
cudaError_t allocate_with(void** pointer, bool is_empty, const std::function<CUresult(CUdeviceptr*)>& call) {
  return api([&] {
    CUdeviceptr address = 0;
    result(pointer) = nullptr;
    if (!is_empty) checked(call(&address));
    *pointer = pointer_to(address);
  });
}

Work volume_of_value(const cudaPitchedPtr& to, int value, const cudaExtent& extent) {
  require(extent.depth <= 1 || extent.height <= to.ysize);
  return fill_work({.to = address_of(to.ptr),
                    .width = extent.width,
                    .height = extent.height,
                    .to_pitch = to.pitch,
                    .depth = extent.depth,
                    .to_slice_pitch = to.pitch * to.ysize,
                    .value = static_cast<unsigned char>(value)});
}

cudaMemoryType type_of(const Allocation* allocation) {
  if (allocation == nullptr) return cudaMemoryTypeUnregistered;
  if (allocation->is_on_host()) return cudaMemoryTypeHost;
  return allocation->kind == MemoryKind::managed ? cudaMemoryTypeManaged : cudaMemoryTypeDevice;
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return allocate_with(pointer, bytes == 0, [&](CUdeviceptr* address) { return cuMemAlloc(address, bytes); });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return allocate_with(pointer, bytes == 0,
                       [&](CUdeviceptr* address) { return cuMemAllocManaged(address, bytes, flags); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  give(pitch, 0);
  return allocate_with(pointer, width == 0 || height == 0,
                       [&](CUdeviceptr* address) { return cuMemAllocPitch(address, pitch, width, height, 4); });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* volume, cudaExtent extent) {
  if (volume == nullptr) return runtime_result(CUDA_ERROR_INVALID_VALUE);
  *volume = {nullptr, 0, extent.width, extent.height};
  return cudaMallocPitch(&volume->ptr, &volume->pitch, extent.width, extent.height * extent.depth);
}

/// The struct is longer in CUDA 13 than in 12, so only the members of both are written.
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return api([&] {
    const cudaMemoryType type = result(attributes).type = type_of(allocation_at(address_of(pointer)));
    attributes->device = type != cudaMemoryTypeUnregistered ? 0 : cudaInvalidDeviceId;
    attributes->devicePointer = type != cudaMemoryTypeUnregistered ? const_cast<void*>(pointer) : nullptr;
    attributes->hostPointer = type != cudaMemoryTypeDevice ? const_cast<void*>(pointer) : nullptr;
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return api([&] { result(pointer) = pointer_to(reveal(variable_at(symbol))); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return api([&] { result(bytes) = variable_at(symbol).bytes; });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent) {
  return api([&] { transfer_now(volume_of_value(to, value, extent)); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, cudaStream_t stream) {
  return api([&] { submit_transfer(stream, volume_of_value(to, value, extent)); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return cudaMemset3D({to, pitch}, value, {width, height, 1});
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return cudaMemset3DAsync({to, pitch}, value, {width, height, 1}, stream);
}

cudaError_t cudaMemset(void* to, int value, size_t bytes) { return cudaMemset2D(to, bytes, value, bytes, 1); }

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}
}
