#include "stand_in/properties.hpp"

#include <cuda.h>
#include <driver_types.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "stand_in/host.hpp"
#include "stand_in/memory.hpp"
#include "stand_in/texture_limits.hpp"

namespace smsp::record {
namespace {

/// Writes the members of a struct one after another, each at its natural alignment.
class StructWriter {
 public:
  explicit StructWriter(void* start) : start_(static_cast<char*>(start)) {}

  void skip(std::size_t bytes) { offset_ += bytes; }
  void skip_ints(std::size_t count) { skip(count * sizeof(int)); }
  void ints(std::initializer_list<int> attributes) {
    for (const int attribute : attributes) put(device_attribute(attribute));
  }
  void sizes(std::initializer_list<int> attributes) {
    for (const int attribute : attributes) put<std::size_t>(device_attribute(attribute));
  }
  template <class Value>
  void put(Value value) {
    offset_ = (offset_ + sizeof value - 1) / sizeof value * sizeof value;
    std::memcpy(start_ + offset_, &value, sizeof value);
    offset_ += sizeof value;
  }

 private:
  char* start_;
  std::size_t offset_ = 0;
};

}  // namespace

bool is_pci_id_of_device(const char* id) {
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned slot = 0;
  return std::sscanf(id, "%x:%x:%x", &domain, &bus, &slot) == 3 && domain == 0 && bus == kPciBus && slot == 0;
}

std::uint64_t total_memory_bytes() { return device().memory_bytes; }

std::uint64_t free_memory_bytes() {
  constexpr std::uint64_t kContextBytes = 528 << 20;
  return total_memory_bytes() - std::min(total_memory_bytes(), used_device_bytes() + kContextBytes);
}

int device_attribute(int attribute) {
  constexpr int kLastAttribute = 147;
  require(attribute >= 1 && attribute <= kLastAttribute);
  const DeviceFacts& gpu = device();
  for (const auto& [limit, size] : kTextureLimits) {
    if (limit == attribute) return size;
  }
  switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor: return gpu.capability / 10;
    case cudaDevAttrComputeCapabilityMinor: return gpu.capability % 10;
    case cudaDevAttrMultiProcessorCount: return gpu.sms;
    case cudaDevAttrClockRate: return gpu.clock_mhz * 1000;
    case cudaDevAttrMaxThreadsPerBlock:
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY: return gpu.threads_per_block;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return gpu.warps * 32;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return gpu.blocks;
    case cudaDevAttrMaxRegistersPerBlock:
    case cudaDevAttrMaxRegistersPerMultiprocessor: return gpu.registers;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return gpu.shared_bytes;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return gpu.shared_bytes - gpu.shared_reserved;
    case cudaDevAttrReservedSharedMemoryPerBlock: return gpu.shared_reserved;
    case cudaDevAttrL2CacheSize: return static_cast<int>(gpu.l2_bytes);
    case cudaDevAttrGlobalMemoryBusWidth: return gpu.bus_bits;
    case cudaDevAttrMemoryClockRate:
      return 1000 * static_cast<int>(std::lround(gpu.bytes_per_microsecond * 8 / gpu.bus_bits / 2));
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return gpu.single_to_double;
    case cudaDevAttrMaxPersistingL2CacheSize: return gpu.capability >= 80 ? static_cast<int>(gpu.l2_bytes / 8 * 5) : 0;
    case cudaDevAttrMaxAccessPolicyWindowSize: return gpu.capability >= 80 ? 128 << 20 : 0;
    case cudaDevAttrMemSyncDomainCount: return gpu.capability >= 90 ? 4 : 1;
    case CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED:
    case cudaDevAttrClusterLaunch: return gpu.capability >= 90 ? 1 : 0;

    case cudaDevAttrWarpSize: return 32;
    case cudaDevAttrMaxBlockDimZ: return 64;
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxPitch: return INT32_MAX;
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ: return UINT16_MAX;
    case cudaDevAttrMaxSharedMemoryPerBlock: return 48 << 10;
    case cudaDevAttrTotalConstantMemory: return 64 << 10;
    case cudaDevAttrSurfaceAlignment:
    case cudaDevAttrTextureAlignment: return 512;
    case cudaDevAttrTexturePitchAlignment: return 32;
    case cudaDevAttrPciBusId: return kPciBus;
    case cudaDevAttrAsyncEngineCount: return 3;
    case CU_DEVICE_ATTRIBUTE_CAN_TEX2D_GATHER:
    case CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
    case cudaDevAttrCanUseHostPointerForRegisteredMem:
    case cudaDevAttrComputePreemptionSupported:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrGlobalL1CacheSupported:
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrLocalL1CacheSupported:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrMemoryPoolsSupported:
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrUnifiedAddressing: return 1;
    default: return 0;
  }
}

// The headers have only one of the two layouts. CUDA 13 took out eight members.
void write_properties(void* properties, int cuda_version) {
  constexpr std::size_t kNameBytes = 256;
  constexpr std::size_t kIdentityBytes = 28;
  const bool is_old = cuda_version < 13;
  std::memset(properties, 0, is_old ? 1032 : 1008);
  device().name.copy(static_cast<char*>(properties), kNameBytes - 1);
  kDeviceUuid.copy(static_cast<char*>(properties) + kNameBytes, kDeviceUuid.size());

  StructWriter out(properties);
  out.skip(kNameBytes + kIdentityBytes);
  out.put<std::size_t>(total_memory_bytes());
  out.sizes({cudaDevAttrMaxSharedMemoryPerBlock});
  out.ints({cudaDevAttrMaxRegistersPerBlock, cudaDevAttrWarpSize});
  out.sizes({cudaDevAttrMaxPitch});
  out.ints({cudaDevAttrMaxThreadsPerBlock, cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ,
            cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ});
  if (is_old) out.ints({cudaDevAttrClockRate});
  out.sizes({cudaDevAttrTotalConstantMemory});
  out.ints({cudaDevAttrComputeCapabilityMajor, cudaDevAttrComputeCapabilityMinor});
  out.sizes({cudaDevAttrTextureAlignment, cudaDevAttrTexturePitchAlignment});
  if (is_old) out.ints({cudaDevAttrGpuOverlap});
  out.ints({cudaDevAttrMultiProcessorCount});
  if (is_old) out.ints({cudaDevAttrKernelExecTimeout});
  out.ints({cudaDevAttrIntegrated, cudaDevAttrCanMapHostMemory});
  if (is_old) out.ints({cudaDevAttrComputeMode});
  for (const auto& [limit, size] : kTextureLimits) {
    if (is_old || limit != cudaDevAttrMaxTexture1DLinearWidth) out.put(size);
  }
  out.sizes({cudaDevAttrSurfaceAlignment});
  out.ints({cudaDevAttrConcurrentKernels, cudaDevAttrEccEnabled, cudaDevAttrPciBusId, cudaDevAttrPciDeviceId,
            cudaDevAttrPciDomainId, cudaDevAttrTccDriver, cudaDevAttrAsyncEngineCount, cudaDevAttrUnifiedAddressing});
  if (is_old) out.ints({cudaDevAttrMemoryClockRate});
  out.ints({cudaDevAttrGlobalMemoryBusWidth, cudaDevAttrL2CacheSize, cudaDevAttrMaxPersistingL2CacheSize,
            cudaDevAttrMaxThreadsPerMultiProcessor, cudaDevAttrStreamPrioritiesSupported,
            cudaDevAttrGlobalL1CacheSupported, cudaDevAttrLocalL1CacheSupported});
  out.sizes({cudaDevAttrMaxSharedMemoryPerMultiprocessor});
  out.ints({cudaDevAttrMaxRegistersPerMultiprocessor, cudaDevAttrManagedMemory, cudaDevAttrIsMultiGpuBoard,
            cudaDevAttrMultiGpuBoardGroupID, cudaDevAttrHostNativeAtomicSupported});
  if (is_old) out.ints({cudaDevAttrSingleToDoublePrecisionPerfRatio});
  out.ints({cudaDevAttrPageableMemoryAccess, cudaDevAttrConcurrentManagedAccess, cudaDevAttrComputePreemptionSupported,
            cudaDevAttrCanUseHostPointerForRegisteredMem, cudaDevAttrCooperativeLaunch});
  if (is_old) out.skip_ints(1);  // cooperativeMultiDeviceLaunch
  out.sizes({cudaDevAttrMaxSharedMemoryPerBlockOptin});
  out.ints({cudaDevAttrPageableMemoryAccessUsesHostPageTables, cudaDevAttrDirectManagedMemAccessFromHost,
            cudaDevAttrMaxBlocksPerMultiprocessor, cudaDevAttrMaxAccessPolicyWindowSize});
  out.sizes({cudaDevAttrReservedSharedMemoryPerBlock});
  out.ints({cudaDevAttrHostRegisterSupported, cudaDevAttrSparseCudaArraySupported,
            cudaDevAttrHostRegisterReadOnlySupported, cudaDevAttrTimelineSemaphoreInteropSupported,
            cudaDevAttrMemoryPoolsSupported, cudaDevAttrGPUDirectRDMASupported,
            cudaDevAttrGPUDirectRDMAFlushWritesOptions, cudaDevAttrGPUDirectRDMAWritesOrdering,
            cudaDevAttrMemoryPoolSupportedHandleTypes, cudaDevAttrDeferredMappingCudaArraySupported,
            cudaDevAttrIpcEventSupport, cudaDevAttrClusterLaunch});
}

}  // namespace smsp::record
