// The runtime's calls about the device and about errors.
#include <algorithm>
#include <array>

#include "stand_in/gpu.hpp"
#include "stand_in/properties.hpp"

using namespace smsp::record;

namespace {

struct ErrorWords {
  cudaError_t error;
  const char* name;
  const char* text;
};

/// The errors that the stand-in gives.
const ErrorWords& words_for(cudaError_t error) {
#define SMSP_ERROR(name, text) \
  ErrorWords { name, #name, text }
  static constexpr std::array kErrors = {
      SMSP_ERROR(cudaSuccess, "no error"),
      SMSP_ERROR(cudaErrorInvalidValue, "invalid argument"),
      SMSP_ERROR(cudaErrorMemoryAllocation, "out of memory"),
      SMSP_ERROR(cudaErrorInitializationError, "initialization error"),
      SMSP_ERROR(cudaErrorInvalidSymbol, "invalid device symbol"),
      SMSP_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
      SMSP_ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
      SMSP_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
      SMSP_ERROR(cudaErrorIllegalState, "the stream is not in a state that allows this"),
      SMSP_ERROR(cudaErrorHostMemoryAlreadyRegistered, "the memory is already registered"),
      SMSP_ERROR(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
      SMSP_ERROR(cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch"),
      SMSP_ERROR(cudaErrorInvalidClusterSize, "invalid cluster size"),
      SMSP_ERROR(cudaErrorGraphExecUpdateFailure, "the graph does not match the executable graph"),
      SMSP_ERROR(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
      SMSP_ERROR(cudaErrorLaunchTimeout, "the launch timed out and was terminated"),
      SMSP_ERROR(cudaErrorAssert, "device-side assert triggered"),
      SMSP_ERROR(cudaErrorHardwareStackError, "hardware stack error"),
      SMSP_ERROR(cudaErrorIllegalInstruction, "an illegal instruction was encountered"),
      SMSP_ERROR(cudaErrorMisalignedAddress, "misaligned address"),
      SMSP_ERROR(cudaErrorInvalidAddressSpace, "operation not supported on global/shared address space"),
      SMSP_ERROR(cudaErrorInvalidPc, "invalid program counter"),
      SMSP_ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
      SMSP_ERROR(cudaErrorUnknown, "unknown error"),
  };
#undef SMSP_ERROR
  return *std::find_if(kErrors.begin(), kErrors.end() - 1, [&](const auto& words) { return words.error == error; });
}

cudaError_t on_device(int device, const std::function<void()>& body) {
  return api([&] {
    require(device == 0, cudaErrorInvalidDevice);
    body();
  });
}

}  // namespace

extern "C" {

// CUDA 12 and 13 lay out the properties differently, and call the function by different names.
cudaError_t properties_of_cuda_12(cudaDeviceProp* properties, int device) asm("cudaGetDeviceProperties_v2");
cudaError_t properties_of_cuda_12(cudaDeviceProp* properties, int device) {
  return on_device(device, [&] { write_properties(&result(properties), 12); });
}

cudaError_t properties_of_cuda_13(cudaDeviceProp* properties, int device) asm("cudaGetDeviceProperties");
cudaError_t properties_of_cuda_13(cudaDeviceProp* properties, int device) {
  return on_device(device, [&] { write_properties(&result(properties), 13); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int device) {
  return on_device(device, [&] { result(value) = device_attribute(attr); });
}

cudaError_t cudaGetDeviceCount(int* count) {
  return api([&] { result(count) = 1; });
}

cudaError_t cudaGetDevice(int* device) {
  return api([&] { result(device) = 0; });
}

cudaError_t cudaSetDevice(int device) {
  return on_device(device, [] {});
}

cudaError_t cudaDriverGetVersion(int* driverVersion) {
  return api([&] { result(driverVersion) = kReportedVersion; });
}

cudaError_t cudaRuntimeGetVersion(int* runtimeVersion) { return cudaDriverGetVersion(runtimeVersion); }

cudaError_t cudaDeviceGetStreamPriorityRange(int* leastPriority, int* greatestPriority) {
  if (leastPriority != nullptr) *leastPriority = 0;
  if (greatestPriority != nullptr) *greatestPriority = 0;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return api([&] {
    result(total) = kReportedMemoryBytes;
    result(free) = *total - std::min(*total, ask("device_bytes").get<size_t>());
  });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api([&] {
    if (limit == cudaLimitMallocHeapSize) ask("heap", value);
  });
}

cudaError_t cudaPeekAtLastError() { return sticky_error() != cudaSuccess ? sticky_error().load() : last_error(); }

cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  last_error() = cudaSuccess;
  return error;
}

const char* cudaGetErrorName(cudaError_t error) { return words_for(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return words_for(error).text; }

cudaError_t cudaProfilerStart() {
  return api([] { journal().start_range(); });
}

cudaError_t cudaProfilerStop() {
  return api([] { journal().stop_range(); });
}
}
