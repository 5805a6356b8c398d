// The runtime's calls that allocate, copy and set memory. An address tells its own side, so a copy's kind is not
// needed.
#include "stand_in/gpu.hpp"

using namespace smsp::record;

namespace {

cudaError_t allocate(void** pointer, size_t bytes, MemoryKind kind) {
  return api([&] { result(pointer) = allocate_memory(bytes, kind); });
}

char* inside_variable(const void* symbol, size_t offset, size_t bytes) {
  const Buffer variable = gpu().modules.variable(symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  return pointer_to(variable.address + offset);
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** devPtr, size_t size) { return allocate(devPtr, size, MemoryKind::device); }
cudaError_t cudaMallocAsync(void** devPtr, size_t size, cudaStream_t) { return cudaMalloc(devPtr, size); }
cudaError_t cudaMallocManaged(void** devPtr, size_t size, unsigned) {
  return allocate(devPtr, size, MemoryKind::managed);
}
cudaError_t cudaMallocHost(void** ptr, size_t size) { return allocate(ptr, size, MemoryKind::pinned); }
cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned) { return cudaMallocHost(pHost, size); }

cudaError_t cudaMallocPitch(void** devPtr, size_t* pitch, size_t width, size_t height) {
  constexpr size_t kRowAlignment = 512;
  return api([&] {
    result(pitch) = (width + kRowAlignment - 1) / kRowAlignment * kRowAlignment;
    result(devPtr) = allocate_memory(*pitch * height, MemoryKind::device);
  });
}

cudaError_t cudaHostRegister(void* ptr, size_t size, unsigned) {
  return api([&] { ask("adopt", {{"address", address_of(ptr)}, {"bytes", size}}); });
}

cudaError_t cudaFree(void* devPtr) {
  return api([&] {
    if (devPtr != nullptr) ask("synchronise");
    ask("release", address_of(devPtr));
  });
}

/// A graph that is being captured uses the memory whenever it is launched, so there it stays.
cudaError_t cudaFreeAsync(void* devPtr, cudaStream_t hStream) {
  return api([&] {
    if (!gpu().capturing.contains(hStream)) ask("release", address_of(devPtr));
  });
}

cudaError_t cudaFreeHost(void* ptr) { return cudaFree(ptr); }
cudaError_t cudaHostUnregister(void* ptr) { return cudaFree(ptr); }

cudaError_t cudaHostGetDevicePointer(void** pDevice, void* pHost, unsigned) {
  return api([&] {
    require(kind_of(pHost).has_value());
    result(pDevice) = pHost;
  });
}

/// The struct is longer in CUDA 13 than in 12, so only the members of both are written.
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* ptr) {
  return api([&] {
    const std::optional<MemoryKind> kind = kind_of(ptr);
    const std::map<MemoryKind, cudaMemoryType> types = {{MemoryKind::device, cudaMemoryTypeDevice},
                                                        {MemoryKind::managed, cudaMemoryTypeManaged},
                                                        {MemoryKind::pinned, cudaMemoryTypeHost},
                                                        {MemoryKind::registered, cudaMemoryTypeHost}};
    result(attributes).type = kind ? types.at(*kind) : cudaMemoryTypeUnregistered;
    attributes->device = 0;
    attributes->devicePointer = kind ? const_cast<void*>(ptr) : nullptr;
    attributes->hostPointer = attributes->type == cudaMemoryTypeDevice ? nullptr : const_cast<void*>(ptr);
  });
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind, cudaStream_t stream) {
  return api([&] { gpu().submit(stream, gpu().copy_of(dst, src, count)); });
}

cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  return waited(cudaMemcpyAsync(dst, src, count, kind, cudaStreamLegacy));
}

cudaError_t cudaMemcpy2DAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                              cudaMemcpyKind, cudaStream_t stream) {
  return api([&] {
    require(width <= dpitch && width <= spitch);
    gpu().submit(stream, gpu().copy_of({address_of(dst), address_of(src), width, height, dpitch, spitch}));
  });
}

cudaError_t cudaMemcpy2D(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return waited(cudaMemcpy2DAsync(dst, dpitch, src, spitch, width, height, kind, cudaStreamLegacy));
}

cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream) {
  return cudaMemset2DAsync(devPtr, count, value, count, 1, stream);
}

cudaError_t cudaMemset(void* devPtr, int value, size_t count) {
  return cudaMemsetAsync(devPtr, value, count, cudaStreamLegacy);
}

cudaError_t cudaMemset2DAsync(void* devPtr, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return api([&] {
    require(width <= pitch);
    gpu().submit(stream, gpu().fill_of({.to = address_of(devPtr),
                                        .width = width,
                                        .height = height,
                                        .to_pitch = pitch,
                                        .value = static_cast<std::uint32_t>(value)}));
  });
}

cudaError_t cudaMemset2D(void* devPtr, size_t pitch, int value, size_t width, size_t height) {
  return cudaMemset2DAsync(devPtr, pitch, value, width, height, cudaStreamLegacy);
}

cudaError_t cudaGetSymbolAddress(void** devPtr, const void* symbol) {
  return api([&] { result(devPtr) = inside_variable(symbol, 0, 0); });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return api([&] { result(size) = gpu().modules.variable(symbol).bytes; });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* src, size_t count, size_t offset, cudaMemcpyKind,
                                    cudaStream_t stream) {
  return api([&] { gpu().submit(stream, gpu().copy_of(inside_variable(symbol, offset, count), src, count)); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* src, size_t count, size_t offset, cudaMemcpyKind kind) {
  return waited(cudaMemcpyToSymbolAsync(symbol, src, count, offset, kind, cudaStreamLegacy));
}

cudaError_t cudaMemcpyFromSymbolAsync(void* dst, const void* symbol, size_t count, size_t offset, cudaMemcpyKind,
                                      cudaStream_t stream) {
  return api([&] { gpu().submit(stream, gpu().copy_of(dst, inside_variable(symbol, offset, count), count)); });
}

cudaError_t cudaMemcpyFromSymbol(void* dst, const void* symbol, size_t count, size_t offset, cudaMemcpyKind kind) {
  return waited(cudaMemcpyFromSymbolAsync(dst, symbol, count, offset, kind, cudaStreamLegacy));
}
}
