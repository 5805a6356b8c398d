// The driver's calls about the device. There is one.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "stand_in/contexts.hpp"
#include "stand_in/gpu.hpp"
#include "stand_in/host.hpp"
#include "stand_in/properties.hpp"
#include "stand_in/revisions.hpp"

using namespace smsp::record;

extern "C" {

/// Whichever device CUDA_VISIBLE_DEVICES chooses is this one.
CUresult cuInit(unsigned flags) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible != nullptr && (*visible == '\0' || *visible == '-')) return CUDA_ERROR_NO_DEVICE;
  return flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int* version) {
  return driver_api([&] { result(version) = kReportedVersion; });
}

CUresult cuDeviceGetCount(int* count) {
  return driver_api([&] {
    result(count) = 0;
    checked(cuInit(0));
    *count = 1;
  });
}

CUresult cuDeviceGet(CUdevice* found, int ordinal) {
  return on_device(ordinal, [&] { result(found) = 0; });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice ordinal) {
  return on_device(ordinal, [&] { result(value) = device_attribute(static_cast<int>(attribute)); });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice ordinal) {
  return on_device(ordinal, [&] {
    result(major) = device().capability / 10;
    result(minor) = device().capability % 10;
  });
}

CUresult cuDeviceGetName(char* name, int room, CUdevice ordinal) {
  return on_device(ordinal, [&] {
    require(room > 0);
    std::snprintf(&result(name), room, "%s", device().name.c_str());
  });
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice ordinal) {
  return on_device(ordinal, [&] { kDeviceUuid.copy(result(uuid).bytes, sizeof uuid->bytes); });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice ordinal) { return cuDeviceGetUuid_v2(uuid, ordinal); }

CUresult cuDeviceGetPCIBusId(char* id, int room, CUdevice ordinal) {
  return on_device(ordinal, [&] {
    require(room > 0);
    std::snprintf(&result(id), room, "0000:%02x:00.0", kPciBus);
  });
}

CUresult cuDeviceGetByPCIBusId(CUdevice* found, const char* id) {
  return driver_api([&] {
    require(is_pci_id_of_device(&result(id)), cudaErrorInvalidDevice);
    result(found) = 0;
  });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice ordinal) {
  return on_device(ordinal, [&] { result(bytes) = total_memory_bytes(); });
}

CUresult cuDeviceGetTexture1DLinearMaxWidth(size_t* width, CUarray_format, unsigned, CUdevice ordinal) {
  return on_device(ordinal, [&] { result(width) = device_attribute(cudaDevAttrMaxTexture1DLinearWidth); });
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice ordinal, CUdevice peer) {
  return on_device(ordinal | peer, [&] { result(can) = 0; });
}

CUresult cuDeviceGetP2PAttribute(int*, CUdevice_P2PAttribute, CUdevice, CUdevice) { return CUDA_ERROR_INVALID_DEVICE; }
CUresult cuCtxEnablePeerAccess(CUcontext, unsigned) { return CUDA_ERROR_PEER_ACCESS_UNSUPPORTED; }
CUresult cuCtxDisablePeerAccess(CUcontext) { return CUDA_ERROR_PEER_ACCESS_NOT_ENABLED; }

CUresult cuProfilerStart() {
  return driver_api([] { journal().start_range(); });
}

CUresult cuProfilerStop() {
  return driver_api([] { journal().stop_range(); });
}
}
