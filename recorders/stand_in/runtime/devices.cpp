// The runtime's calls about the device.
#include <cuda_runtime_api.h>

#include "stand_in/contexts.hpp"
#include "stand_in/properties.hpp"

using namespace smsp::record;

extern "C" {

// CUDA 12 and 13 lay out the properties differently, and call the function by different names.
cudaError_t properties_of_cuda_12(cudaDeviceProp* properties, int ordinal) asm("cudaGetDeviceProperties_v2");
cudaError_t properties_of_cuda_12(cudaDeviceProp* properties, int ordinal) {
  return runtime_result(on_device(ordinal, [&] { write_properties(&result(properties), 12); }));
}

cudaError_t properties_of_cuda_13(cudaDeviceProp* properties, int ordinal) asm("cudaGetDeviceProperties");
cudaError_t properties_of_cuda_13(cudaDeviceProp* properties, int ordinal) {
  return runtime_result(on_device(ordinal, [&] { write_properties(&result(properties), 13); }));
}

cudaError_t cudaGetDevice(int* ordinal) { return runtime_result(cuDeviceGet(ordinal, 0)); }
cudaError_t cudaChooseDevice(int* ordinal, const cudaDeviceProp*) { return cudaGetDevice(ordinal); }

cudaError_t cudaSetDevice(int ordinal) {
  return runtime_result(on_device(ordinal, [] {
    checked(cuInit(0));
    checked(cuCtxSetCurrent(nullptr));
  }));
}

cudaError_t cudaInitDevice(int ordinal, unsigned, unsigned) {
  return runtime_result(on_device(ordinal, [] {}));
}

// NOLINTNEXTLINE(readability-non-const-parameter): CUDA declares it so.
cudaError_t cudaSetValidDevices(int* ordinals, int count) {
  return count > 0 && ordinals != nullptr ? cudaInitDevice(*ordinals, 0, 0) : cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags) { return runtime_result(cuDevicePrimaryCtxSetFlags(0, flags)); }

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return api([&] {
    int is_active = 0;
    checked(cuDevicePrimaryCtxGetState(0, flags, &is_active));
    *flags |= cudaDeviceMapHost;
  });
}

cudaError_t cudaDeviceReset() { return runtime_result(cuDevicePrimaryCtxReset(0)); }

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned) {
  return runtime_result(peer == 0 ? CUDA_ERROR_PEER_ACCESS_UNSUPPORTED : CUDA_ERROR_INVALID_DEVICE);
}

cudaError_t cudaDeviceDisablePeerAccess(int) { return runtime_result(CUDA_ERROR_INVALID_DEVICE); }

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* width, const cudaChannelFormatDesc*, int ordinal) {
  return runtime_result(cuDeviceGetTexture1DLinearMaxWidth(width, CU_AD_FORMAT_FLOAT, 1, ordinal));
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return runtime_result(cuStreamCreate(stream, 0)); }
cudaError_t cudaEventCreate(cudaEvent_t* event) { return runtime_result(cuEventCreate(event, 0)); }
}
