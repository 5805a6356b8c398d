// The driver's calls that copy and set memory. An address tells its own side, so all linear copies are one call.
#include "stand_in/forward.hpp"
#include "stand_in/gpu.hpp"
#include "stand_in/revisions.hpp"
#include "stand_in/streams.hpp"

using namespace smsp::record;

namespace {

CUDA_MEMCPY3D with_one_slice(const CUDA_MEMCPY2D& copy) {
  return {.srcXInBytes = copy.srcXInBytes,
          .srcY = copy.srcY,
          .srcMemoryType = copy.srcMemoryType,
          .srcHost = copy.srcHost,
          .srcDevice = copy.srcDevice,
          .srcArray = copy.srcArray,
          .srcPitch = copy.srcPitch,
          .dstXInBytes = copy.dstXInBytes,
          .dstY = copy.dstY,
          .dstMemoryType = copy.dstMemoryType,
          .dstHost = copy.dstHost,
          .dstDevice = copy.dstDevice,
          .dstArray = copy.dstArray,
          .dstPitch = copy.dstPitch,
          .WidthInBytes = copy.WidthInBytes,
          .Height = copy.Height,
          .Depth = 1};
}

CUDA_MEMCPY3D into_array(CUarray array, std::size_t offset, CUDA_MEMCPY3D copy) {
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.dstArray = array;
  copy.dstXInBytes = offset;
  return copy;
}

CUDA_MEMCPY3D out_of_array(CUarray array, std::size_t offset, CUDA_MEMCPY3D copy) {
  copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
  copy.srcArray = array;
  copy.srcXInBytes = offset;
  return copy;
}

CUresult copy_now(const CUDA_MEMCPY3D& copy) { return cuMemcpy3D(&copy); }
CUresult copy_in(CUstream stream, const CUDA_MEMCPY3D& copy) { return cuMemcpy3DAsync(&copy, stream); }

template <class Value>
Work rows_of_value(CUdeviceptr to, std::size_t pitch, Value value, std::size_t width, std::size_t height) {
  return fill_work({.to = to,
                    .width = width * sizeof value,
                    .height = height,
                    .to_pitch = pitch,
                    .value = value,
                    .value_bytes = sizeof value});
}

}  // namespace

SMSP_FORWARD(cuMemcpyHtoD_v2, cuMemcpy, call())
SMSP_FORWARD(cuMemcpyDtoH_v2, cuMemcpy, call())
SMSP_FORWARD(cuMemcpyDtoD_v2, cuMemcpy, call())
SMSP_FORWARD(cuMemcpyHtoDAsync_v2, cuMemcpyAsync, call())
SMSP_FORWARD(cuMemcpyDtoHAsync_v2, cuMemcpyAsync, call())
SMSP_FORWARD(cuMemcpyDtoDAsync_v2, cuMemcpyAsync, call())
SMSP_FORWARD(cuMemcpyHtoA_v2, cuMemcpyDtoA_v2, call())
SMSP_FORWARD(cuMemcpyAtoH_v2, cuMemcpyAtoD_v2, call())
SMSP_FORWARD(cuMemcpy2DUnaligned_v2, cuMemcpy2D_v2, call())
// These have contexts where the others have nothing.
SMSP_FORWARD(cuMemcpy3DPeer, cuMemcpy3D_v2, call())
SMSP_FORWARD(cuMemcpy3DPeerAsync, cuMemcpy3DAsync_v2, call())

/// The four memsets of one size of value.
#define SMSP_MEMSETS(size, Value)                                                                          \
  CUresult cuMemsetD2##size##_v2(CUdeviceptr to, size_t pitch, Value value, size_t width, size_t height) { \
    return driver_api([&] { transfer_now(rows_of_value(to, pitch, value, width, height)); });              \
  }                                                                                                        \
  CUresult cuMemsetD2##size##Async(CUdeviceptr to, size_t pitch, Value value, size_t width, size_t height, \
                                   CUstream stream) {                                                      \
    return driver_api([&] { submit_transfer(stream, rows_of_value(to, pitch, value, width, height)); });   \
  }                                                                                                        \
  CUresult cuMemset##size##_v2(CUdeviceptr to, Value value, size_t count) {                                \
    return cuMemsetD2##size##_v2(to, 0, value, count, 1);                                                  \
  }                                                                                                        \
  CUresult cuMemset##size##Async(CUdeviceptr to, Value value, size_t count, CUstream stream) {             \
    return cuMemsetD2##size##Async(to, 0, value, count, 1, stream);                                        \
  }

extern "C" {

SMSP_MEMSETS(D8, unsigned char)
SMSP_MEMSETS(D16, unsigned short)
SMSP_MEMSETS(D32, unsigned)

CUresult cuMemcpy3D(const CUDA_MEMCPY3D* copy) {
  return driver_api([&] { transfer_now(copy_work(result(copy))); });
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream) {
  return driver_api([&] { submit_transfer(stream, copy_work(result(copy))); });
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* copy) {
  return copy != nullptr ? copy_now(with_one_slice(*copy)) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return copy != nullptr ? copy_in(stream, with_one_slice(*copy)) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) { return copy_now(linear_copy(to, from, bytes)); }

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_in(stream, linear_copy(to, from, bytes));
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext, CUdeviceptr from, CUcontext, size_t bytes) {
  return cuMemcpy(to, from, bytes);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext, CUdeviceptr from, CUcontext, size_t bytes, CUstream stream) {
  return cuMemcpyAsync(to, from, bytes, stream);
}

CUresult copy_batch(const CUdeviceptr* to, const CUdeviceptr* from, const size_t* bytes, size_t count, const void*,
                    const size_t*, size_t, CUstream stream) asm("cuMemcpyBatchAsync_v2");
CUresult copy_batch(const CUdeviceptr* to, const CUdeviceptr* from, const size_t* bytes, size_t count, const void*,
                    const size_t*, size_t, CUstream stream) {
  return driver_api([&] {
    require(to != nullptr && from != nullptr && bytes != nullptr);
    for (size_t index = 0; index < count; ++index) checked(cuMemcpyAsync(to[index], from[index], bytes[index], stream));
  });
}

CUresult cuMemcpyDtoA(CUarray to, size_t offset, CUdeviceptr from, size_t bytes) {
  return copy_now(into_array(to, offset, linear_copy(0, from, bytes)));
}

CUresult cuMemcpyAtoD(CUdeviceptr to, CUarray from, size_t offset, size_t bytes) {
  return copy_now(out_of_array(from, offset, linear_copy(to, 0, bytes)));
}

CUresult cuMemcpyAtoA(CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t bytes) {
  return copy_now(into_array(to, to_offset, out_of_array(from, from_offset, linear_copy(0, 0, bytes))));
}

CUresult cuMemcpyHtoAAsync(CUarray to, size_t offset, const void* from, size_t bytes, CUstream stream) {
  return copy_in(stream, into_array(to, offset, linear_copy(0, address_of(from), bytes)));
}

CUresult cuMemcpyAtoHAsync(void* to, CUarray from, size_t offset, size_t bytes, CUstream stream) {
  return copy_in(stream, out_of_array(from, offset, linear_copy(address_of(to), 0, bytes)));
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr to, cuuint32_t value, unsigned) {
  return cuMemsetD32Async(to, value, 1, stream);
}
}

#undef SMSP_MEMSETS
