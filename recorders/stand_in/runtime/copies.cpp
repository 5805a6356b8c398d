// The runtime's calls that copy. An address tells its own side, so a copy's kind only has to be one that exists.
#include "stand_in/runtime/copies.hpp"

#include <cuda_runtime_api.h>

#include "stand_in/arrays.hpp"
#include "stand_in/gpu.hpp"
#include "stand_in/modules.hpp"
#include "stand_in/work.hpp"

namespace smsp::record {
namespace {

/// An array, or else pitched memory. A place along a row is in bytes.
struct CopySide {
  cudaArray_const_t array = nullptr;
  cudaPitchedPtr memory{};
  cudaPos at{};
};

CopySide in_memory(const void* pointer, std::size_t pitch) { return {.memory = {const_cast<void*>(pointer), pitch}}; }

CopySide in_array(cudaArray_const_t array, std::size_t byte, std::size_t row) {
  object_at<Array>(array);
  return {.array = array, .at = {byte, row, 0}};
}

void require_kind(cudaMemcpyKind kind) {
  require(static_cast<unsigned>(kind) <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
}

CUDA_MEMCPY3D copy_between(const CopySide& to, const CopySide& from, const cudaExtent& extent, cudaMemcpyKind kind) {
  require_kind(kind);
  for (const CopySide& side : {to, from}) {
    if (side.array != nullptr) continue;
    require(extent.width <= side.memory.pitch || extent.height * extent.depth <= 1, cudaErrorInvalidPitchValue);
    require(extent.depth <= 1 || side.at.y + extent.height <= side.memory.ysize, cudaErrorInvalidPitchValue);
  }
  const auto type_of = [](const CopySide& side) {
    return side.array != nullptr ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_UNIFIED;
  };
  return {.srcXInBytes = from.at.x,
          .srcY = from.at.y,
          .srcZ = from.at.z,
          .srcMemoryType = type_of(from),
          .srcDevice = address_of(from.memory.ptr),
          .srcArray = Handle{from.array},
          .srcPitch = from.memory.pitch,
          .srcHeight = from.memory.ysize,
          .dstXInBytes = to.at.x,
          .dstY = to.at.y,
          .dstZ = to.at.z,
          .dstMemoryType = type_of(to),
          .dstDevice = address_of(to.memory.ptr),
          .dstArray = Handle{to.array},
          .dstPitch = to.memory.pitch,
          .dstHeight = to.memory.ysize,
          .WidthInBytes = extent.width,
          .Height = extent.height,
          .Depth = extent.depth};
}

/// Bytes that run on from row to row.
char* run_in(cudaArray_const_t array, std::size_t byte, std::size_t row, std::size_t bytes) {
  const exec::Image& image = object_at<Array>(array).image;
  require(byte <= image.row_bytes() && row < image.extent[1]);
  const std::uint64_t offset = image.offset_of(0, row, 0) + byte;
  require(bytes <= image.offset_of(0, 0, 1) - offset);
  return pointer_to(image.address + offset);
}

char* inside_variable(const void* symbol, std::size_t offset, std::size_t bytes) {
  const Buffer variable = variable_at(symbol);
  require(offset <= variable.bytes && bytes <= variable.bytes - offset);
  return pointer_to(variable.address + offset);
}

/// If there is an array on either side, the extent and both positions count its texels.
std::size_t unit_between(const void* to, const void* from) {
  if (to == nullptr && from == nullptr) return 1;
  const std::size_t bytes = object_at<Array>(to != nullptr ? to : from).image.texel_bytes();
  require(from == nullptr || object_at<Array>(from).image.texel_bytes() == bytes);
  return bytes;
}

cudaMemcpy3DParms on_one_device(const cudaMemcpy3DPeerParms& copy) {
  require(copy.srcDevice == 0 && copy.dstDevice == 0, cudaErrorInvalidDevice);
  return {copy.srcArray, copy.srcPos, copy.srcPtr, copy.dstArray,
          copy.dstPos,   copy.dstPtr, copy.extent, cudaMemcpyDefault};
}

CUDA_MEMCPY3D peer_copy(void* to, int to_device, const void* from, int from_device, std::size_t bytes) {
  require(to_device == 0 && from_device == 0, cudaErrorInvalidDevice);
  return driver_copy(to, from, bytes, cudaMemcpyDefault);
}

cudaError_t run_copy(const std::function<CUDA_MEMCPY3D()>& describe) {
  return api([&] {
    const CUDA_MEMCPY3D copy = describe();
    checked(cuMemcpy3D(&copy));
  });
}

cudaError_t queue_copy(cudaStream_t stream, const std::function<CUDA_MEMCPY3D()>& describe) {
  return api([&] {
    const CUDA_MEMCPY3D copy = describe();
    checked(cuMemcpy3DAsync(&copy, stream));
  });
}

}  // namespace

CUDA_MEMCPY3D driver_copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  require_kind(kind);
  return linear_copy(address_of(to), address_of(from), bytes);
}

CUDA_MEMCPY3D driver_copy(const cudaMemcpy3DParms& copy) {
  const std::size_t unit = unit_between(copy.dstArray, copy.srcArray);
  const auto side = [&](cudaArray_t array, const cudaPitchedPtr& memory, const cudaPos& at) {
    require((array == nullptr) != (memory.ptr == nullptr));
    return CopySide{array, memory, {at.x * unit, at.y, at.z}};
  };
  return copy_between(side(copy.dstArray, copy.dstPtr, copy.dstPos), side(copy.srcArray, copy.srcPtr, copy.srcPos),
                      {copy.extent.width * unit, copy.extent.height, copy.extent.depth}, copy.kind);
}

CUDA_MEMCPY3D copy_to_symbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                             cudaMemcpyKind kind) {
  return driver_copy(inside_variable(symbol, offset, bytes), from, bytes, kind);
}

CUDA_MEMCPY3D copy_from_symbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                               cudaMemcpyKind kind) {
  return driver_copy(to, inside_variable(symbol, offset, bytes), bytes, kind);
}

cudaMemcpy3DParms runtime_copy(const CUDA_MEMCPY3D& copy) {
  const auto array_if = [](CUmemorytype type, CUarray array) {
    return Handle{type == CU_MEMORYTYPE_ARRAY ? array : nullptr};
  };
  const auto pointer = [](CUmemorytype type, const void* host, CUdeviceptr address) -> void* {
    return type == CU_MEMORYTYPE_HOST ? const_cast<void*>(host) : pointer_to(address);
  };
  const Handle from = array_if(copy.srcMemoryType, copy.srcArray);
  const Handle to = array_if(copy.dstMemoryType, copy.dstArray);
  const std::size_t unit = unit_between(to.object, from.object);
  return {from,
          {copy.srcXInBytes / unit, copy.srcY, copy.srcZ},
          {pointer(copy.srcMemoryType, copy.srcHost, copy.srcDevice), copy.srcPitch, 0, copy.srcHeight},
          to,
          {copy.dstXInBytes / unit, copy.dstY, copy.dstZ},
          {pointer(copy.dstMemoryType, copy.dstHost, copy.dstDevice), copy.dstPitch, 0, copy.dstHeight},
          {copy.WidthInBytes / unit, copy.Height, copy.Depth},
          cudaMemcpyDefault};
}

}  // namespace smsp::record

using namespace smsp::record;

/// Defines a copy and its twin that takes a stream. `copy` describes it in terms of the parameters that follow.
#define SMSP_COPY(name, copy, ...)                            \
  cudaError_t name(__VA_ARGS__) {                             \
    return run_copy([&] { return copy; });                    \
  }                                                           \
  cudaError_t name##Async(__VA_ARGS__, cudaStream_t stream) { \
    return queue_copy(stream, [&] { return copy; });          \
  }

extern "C" {

SMSP_COPY(cudaMemcpy, driver_copy(to, from, bytes, kind), void* to, const void* from, size_t bytes, cudaMemcpyKind kind)

SMSP_COPY(cudaMemcpyPeer, peer_copy(to, to_device, from, from_device, bytes), void* to, int to_device, const void* from,
          int from_device, size_t bytes)

SMSP_COPY(cudaMemcpyToSymbol, copy_to_symbol(symbol, from, bytes, offset, kind), const void* symbol, const void* from,
          size_t bytes, size_t offset, cudaMemcpyKind kind)

SMSP_COPY(cudaMemcpyFromSymbol, copy_from_symbol(to, symbol, bytes, offset, kind), void* to, const void* symbol,
          size_t bytes, size_t offset, cudaMemcpyKind kind)

SMSP_COPY(cudaMemcpy2D, copy_between(in_memory(to, to_pitch), in_memory(from, from_pitch), {width, height, 1}, kind),
          void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
          cudaMemcpyKind kind)

SMSP_COPY(cudaMemcpy2DToArray, copy_between(in_array(to, x, y), in_memory(from, pitch), {width, height, 1}, kind),
          cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t height,
          cudaMemcpyKind kind)

SMSP_COPY(cudaMemcpy2DFromArray, copy_between(in_memory(to, pitch), in_array(from, x, y), {width, height, 1}, kind),
          void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width, size_t height,
          cudaMemcpyKind kind)

SMSP_COPY(cudaMemcpyToArray, driver_copy(run_in(to, x, y, bytes), from, bytes, kind), cudaArray_t to, size_t x,
          size_t y, const void* from, size_t bytes, cudaMemcpyKind kind)

SMSP_COPY(cudaMemcpyFromArray, driver_copy(to, run_in(from, x, y, bytes), bytes, kind), void* to,
          cudaArray_const_t from, size_t x, size_t y, size_t bytes, cudaMemcpyKind kind)

SMSP_COPY(cudaMemcpy3D, driver_copy(result(copy)), const cudaMemcpy3DParms* copy)

SMSP_COPY(cudaMemcpy3DPeer, driver_copy(on_one_device(result(copy))), const cudaMemcpy3DPeerParms* copy)

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x,
                                     size_t from_y, size_t width, size_t height, cudaMemcpyKind kind) {
  return run_copy([&] {
    return copy_between(in_array(to, to_x, to_y), in_array(from, from_x, from_y), {width, height, 1}, kind);
  });
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x,
                                   size_t from_y, size_t bytes, cudaMemcpyKind kind) {
  return run_copy(
      [&] { return driver_copy(run_in(to, to_x, to_y, bytes), run_in(from, from_x, from_y, bytes), bytes, kind); });
}
}

#undef SMSP_COPY
