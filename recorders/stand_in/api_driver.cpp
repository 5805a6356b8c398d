// The part of the driver's API that programs written for the runtime use: tensor maps, and the ways to find them. The
// runtime's and the driver's numbers are the same for every error and attribute that occurs here.
#include <cuda.h>
#include <dlfcn.h>

#include <algorithm>
#include <cstring>

#include "sass/isa/tensor_map.hpp"
#include "stand_in/gpu.hpp"
#include "stand_in/properties.hpp"

using namespace smsp::record;
using smsp::TensorMap;

namespace {

CUresult as_driver(cudaError_t error) { return static_cast<CUresult>(error); }

/// A call of the driver leaves the runtime's last error alone.
CUresult driver_api(const std::function<void()>& body) {
  const cudaError_t before = last_error();
  const cudaError_t error = api(body);
  last_error() = before;
  return as_driver(error);
}

/// The limits are those that cuda.h states. A kernel must not get a time here with a map that a GPU would refuse.
TensorMap tensor_of(CUtensorMapDataType type, cuuint32_t rank, void* address, const cuuint64_t* dimensions,
                    const cuuint64_t* strides, const cuuint32_t* element_strides, CUtensorMapInterleave interleave,
                    CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion) {
  constexpr std::uint64_t kAlignment = 16;
  require(rank >= 1 && rank <= TensorMap::kMostDimensions && address_of(address) % kAlignment == 0);
  require(dimensions != nullptr && element_strides != nullptr && (strides != nullptr || rank == 1));
  if (type > CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ || swizzle > CU_TENSOR_MAP_SWIZZLE_128B ||
      interleave != CU_TENSOR_MAP_INTERLEAVE_NONE) {
    stop(
        "tensor maps that are interleaved, or have Blackwell's types or swizzles, need a GPU; capture the program on "
        "one");
  }
  TensorMap map{address_of(address), static_cast<int>(rank), type, swizzle, promotion};
  for (cuuint32_t axis = 0; axis < rank; ++axis) {
    map.dimensions[axis] = dimensions[axis];
    map.strides[axis] = axis == 0 ? 0 : strides[axis - 1];
    map.element_strides[axis] = element_strides[axis];
    require(dimensions[axis] >= 1 && dimensions[axis] <= std::uint64_t{1} << 32);
    require(map.strides[axis] % kAlignment == 0 && map.strides[axis] < std::uint64_t{1} << 40);
    require(element_strides[axis] >= 1 && element_strides[axis] <= 8);
  }
  return map;
}

void encode(const TensorMap& map, CUtensorMap* encoded) {
  require(std::ranges::all_of(map.box, [](std::uint32_t size) { return size >= 1 && size <= 256; }));
  const std::uint32_t row_bytes = map.box[0] * map.element_bytes();
  require(row_bytes % 16 == 0 && (map.swizzle == 0 || row_bytes <= 16U << map.swizzle));
  std::memcpy(&result(encoded), map.encode().data(), TensorMap::kBytes);
}

template <class Status>
void find_function(const char* name, void** function, Status* status) {
  require(name != nullptr);
  result(function) = dlsym(RTLD_DEFAULT, name);
  if (status != nullptr) *status = static_cast<Status>(*function != nullptr ? 0 : 1);
}

}  // namespace

extern "C" {

CUresult cuTensorMapEncodeTiled(CUtensorMap* tensorMap, CUtensorMapDataType tensorDataType, cuuint32_t tensorRank,
                                void* globalAddress, const cuuint64_t* globalDim, const cuuint64_t* globalStrides,
                                const cuuint32_t* boxDim, const cuuint32_t* elementStrides,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion l2Promotion, CUtensorMapFloatOOBfill) {
  return driver_api([&] {
    TensorMap map = tensor_of(tensorDataType, tensorRank, globalAddress, globalDim, globalStrides, elementStrides,
                              interleave, swizzle, l2Promotion);
    std::copy_n(&result(boxDim), tensorRank, map.box.begin());
    encode(map, tensorMap);
  });
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap* tensorMap, CUtensorMapDataType tensorDataType, cuuint32_t tensorRank,
                                 void* globalAddress, const cuuint64_t* globalDim, const cuuint64_t* globalStrides,
                                 const int* pixelBoxLowerCorner, const int* pixelBoxUpperCorner,
                                 cuuint32_t channelsPerPixel, cuuint32_t pixelsPerColumn,
                                 const cuuint32_t* elementStrides, CUtensorMapInterleave interleave,
                                 CUtensorMapSwizzle swizzle, CUtensorMapL2promotion l2Promotion,
                                 CUtensorMapFloatOOBfill) {
  return driver_api([&] {
    TensorMap map = tensor_of(tensorDataType, tensorRank, globalAddress, globalDim, globalStrides, elementStrides,
                              interleave, swizzle, l2Promotion);
    require(tensorRank >= 3 && pixelsPerColumn >= 1 && pixelsPerColumn <= 1024);
    map.box[0] = channelsPerPixel;
    map.im2col = TensorMap::Im2col{.pixels = pixelsPerColumn};
    std::copy_n(&result(pixelBoxLowerCorner), tensorRank - 2, map.im2col->lower_corner.begin());
    std::copy_n(&result(pixelBoxUpperCorner), tensorRank - 2, map.im2col->upper_corner.begin());
    encode(map, tensorMap);
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* tensorMap, void* globalAddress) {
  return driver_api([&] { std::memcpy(&result(tensorMap), &globalAddress, sizeof globalAddress); });
}

CUresult cuGetProcAddress(const char* symbol, void** pfn, int, cuuint64_t,
                          CUdriverProcAddressQueryResult* symbolStatus) {
  return driver_api([&] { find_function(symbol, pfn, symbolStatus); });
}

cudaError_t cudaGetDriverEntryPoint(const char* symbol, void** funcPtr, unsigned long long,
                                    cudaDriverEntryPointQueryResult* driverStatus) {
  return api([&] { find_function(symbol, funcPtr, driverStatus); });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** funcPtr, unsigned, unsigned long long,
                                             cudaDriverEntryPointQueryResult* driverStatus) {
  return api([&] { find_function(symbol, funcPtr, driverStatus); });
}

CUresult cuDriverGetVersion(int* driverVersion) { return as_driver(cudaDriverGetVersion(driverVersion)); }
CUresult cuDeviceGetCount(int* count) { return as_driver(cudaGetDeviceCount(count)); }
CUresult cuCtxGetDevice(CUdevice* device) { return as_driver(cudaGetDevice(device)); }
CUresult cuCtxSynchronize() { return as_driver(cudaDeviceSynchronize()); }
CUresult cuProfilerStart() {
  return as_driver(api([] { journal().start_range(); }));
}
CUresult cuProfilerStop() {
  return as_driver(api([] { journal().stop_range(); }));
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return driver_api([&] {
    require(ordinal == 0, cudaErrorInvalidDevice);
    result(device) = 0;
  });
}

/// There is one context, and any handle but null stands for it.
CUresult cuCtxGetCurrent(CUcontext* pctx) {
  return driver_api([&] { result(pctx) = reinterpret_cast<CUcontext>(&gpu()); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* pctx, CUdevice) { return cuCtxGetCurrent(pctx); }

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib, int value) {
  return as_driver(cudaFuncSetAttribute(hfunc, static_cast<cudaFuncAttribute>(attrib), value));
}

CUresult cuDeviceGetAttribute(int* pi, CUdevice_attribute attrib, CUdevice dev) {
  return as_driver(cudaDeviceGetAttribute(pi, static_cast<cudaDeviceAttr>(attrib), dev));
}

CUresult cuDeviceGetName(char* name, int len, CUdevice) {
  return driver_api([&] { std::snprintf(&result(name), len, "%s", device().name.c_str()); });
}

CUresult cuGetErrorString(CUresult error, const char** pStr) {
  return driver_api([&] { result(pStr) = cudaGetErrorString(static_cast<cudaError_t>(error)); });
}

CUresult cuGetErrorName(CUresult error, const char** pStr) {
  return driver_api([&] { result(pStr) = cudaGetErrorName(static_cast<cudaError_t>(error)); });
}

/// The driver's attributes are laid out and numbered as the runtime's are.
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction f, void** kernelParams, void**) {
  static_assert(sizeof(CUlaunchAttribute) == sizeof(cudaLaunchAttribute));
  if (config == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const cudaLaunchConfig_t same{{config->gridDimX, config->gridDimY, config->gridDimZ},
                                {config->blockDimX, config->blockDimY, config->blockDimZ},
                                config->sharedMemBytes,
                                config->hStream,
                                reinterpret_cast<cudaLaunchAttribute*>(config->attrs),
                                config->numAttrs};
  return as_driver(cudaLaunchKernelExC(&same, f, kernelParams));
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ, unsigned blockDimX,
                        unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                        void** kernelParams, void** extra) {
  const CUlaunchConfig config{gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes, hStream};
  return cuLaunchKernelEx(&config, f, kernelParams, extra);
}
}
