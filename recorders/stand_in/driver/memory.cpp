// The driver's calls that allocate memory, and that ask about it.
#include "stand_in/memory.hpp"

#include <algorithm>
#include <cstring>

#include "stand_in/contexts.hpp"
#include "stand_in/host.hpp"
#include "stand_in/properties.hpp"
#include "stand_in/revisions.hpp"
#include "stand_in/streams.hpp"

using namespace smsp::record;

namespace {

CUresult allocate_now(CUdeviceptr* address, const Allocation& wanted) {
  return driver_api([&] {
    require(address != nullptr && wanted.bytes > 0);
    refuse_during_capture();
    *address = allocate(wanted);
  });
}

/// A graph's memory stays, for its next launch.
CUresult free_now(std::uint64_t address, std::initializer_list<MemoryKind> kinds) {
  return driver_api([&] {
    refuse_during_capture();
    if (address == 0) return;
    const Allocation& allocation = allocation_starting_at(address);
    require(allocation.owner == Allocation::Owner::program && std::ranges::count(kinds, allocation.kind) > 0);
    if (const std::shared_ptr<GraphMemory> of_graph = allocation.graph.lock()) {
      of_graph->is_in_use = false;
    } else {
      release(address);
    }
  });
}

const Allocation& host_allocation_at(const void* pointer) {
  const Allocation* allocation = allocation_at(address_of(pointer));
  require(allocation != nullptr && allocation->kind != MemoryKind::device);
  return *allocation;
}

void require_managed(std::uint64_t address, std::uint64_t bytes) {
  const Allocation* allocation = allocation_at(address);
  require(bytes > 0 && allocation != nullptr && allocation->kind == MemoryKind::managed);
  require_reachable(address, bytes);
}

CUmemLocation location_of(CUdevice ordinal) {
  return {ordinal == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, ordinal};
}

/// `allocation` is null for plain host memory, whose attributes are zeros.
void write_pointer_attribute(void* to, CUpointer_attribute attribute, std::uint64_t address,
                             const Allocation* allocation) {
  const auto write = [&](auto value) {
    if (allocation == nullptr) value = {};
    std::memcpy(&result(static_cast<char*>(to)), &value, sizeof value);
  };
  const Allocation found = allocation != nullptr ? *allocation : Allocation{};
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: return write(address_of(current_context()));
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: return write(found.is_on_host() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return write(address);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: return write(found.kind == MemoryKind::device ? 0 : address);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID: return write(found.id);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return write(found.kind == MemoryKind::managed ? 1 : 0);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return write(0);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return write(found.address);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return write(found.bytes);
    case CU_POINTER_ATTRIBUTE_MAPPED: return write(true);
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS: return write(CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return write(address_of(found.pool.get()));
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE: return write(false);
    default: throw Refusal{cudaErrorInvalidValue};
  }
}

}  // namespace

extern "C" {

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return driver_api([&] {
    give(total, total_memory_bytes());
    give(free, free_memory_bytes());
  });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) { return allocate_now(address, {.bytes = bytes}); }

CUresult cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t width, size_t height, unsigned) {
  constexpr std::uint64_t kRowAlignment = 512;
  return driver_api([&] {
    result(pitch) = rounded_up(width, kRowAlignment);
    require(height == 0 || *pitch <= SIZE_MAX / height, cudaErrorMemoryAllocation);
    checked(cuMemAlloc(address, *pitch * height));
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  if (flags != CU_MEM_ATTACH_GLOBAL && flags != CU_MEM_ATTACH_HOST) return CUDA_ERROR_INVALID_VALUE;
  return allocate_now(address, {.bytes = bytes, .kind = MemoryKind::managed});
}

CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return driver_api([&] {
    refuse_during_capture();
    result(pointer) = pointer_to(allocate({.bytes = bytes, .kind = MemoryKind::pinned, .flags = flags}));
  });
}

CUresult cuMemAllocHost(void** pointer, size_t bytes) { return cuMemHostAlloc(pointer, bytes, 0); }

CUresult cuMemFree(CUdeviceptr address) { return free_now(address, {MemoryKind::device, MemoryKind::managed}); }
CUresult cuMemFreeHost(void* pointer) { return free_now(address_of(pointer), {MemoryKind::pinned}); }

CUresult cuMemHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return driver_api([&] {
    refuse_during_capture();
    ask("adopt", {{"address", address_of(pointer)}, {"bytes", bytes}});
    note_allocation({.address = address_of(pointer), .bytes = bytes, .kind = MemoryKind::registered, .flags = flags});
  });
}

CUresult cuMemHostUnregister(void* pointer) {
  return driver_api([&] {
    require(pointer != nullptr);
    require(allocation_at(address_of(pointer)) != nullptr, cudaErrorHostMemoryNotRegistered);
    checked(free_now(address_of(pointer), {MemoryKind::registered}));
  });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned flags) {
  return driver_api([&] {
    require(flags == 0);
    host_allocation_at(pointer);
    result(address) = address_of(pointer);
  });
}

/// With one space of addresses, all pinned memory is mapped.
CUresult cuMemHostGetFlags(unsigned* flags, void* pointer) {
  return driver_api([&] { result(flags) = host_allocation_at(pointer).flags | CU_MEMHOSTALLOC_DEVICEMAP; });
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  return driver_api([&] {
    const Allocation* allocation = allocation_at(address);
    require(allocation != nullptr, cudaErrorSymbolNotFound);
    give(base, allocation->address);
    give(bytes, allocation->bytes);
  });
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  return driver_api([&] {
    const Allocation& allocation = result(allocation_at(address));
    require(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || allocation.kind != MemoryKind::device);
    write_pointer_attribute(value, attribute, address, &allocation);
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values, CUdeviceptr address) {
  return driver_api([&] {
    for (unsigned index = 0; index < count; ++index)
      write_pointer_attribute(values[index], attributes[index], address, allocation_at(address));
  });
}

CUresult cuMemPrefetchAsync_v2(CUdeviceptr address, size_t bytes, CUmemLocation location, unsigned, CUstream stream) {
  const bool to_device = location.type == CU_MEM_LOCATION_TYPE_DEVICE;
  return on_device(to_device ? location.id : 0, [&] {
    require_managed(address, bytes);
    submit(stream_at(stream), Work(CU_GRAPH_NODE_TYPE_EMPTY, Prefetch{{address, bytes}, to_device}));
  });
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice ordinal, CUstream stream) {
  return cuMemPrefetchAsync_v2(address, bytes, location_of(ordinal), 0, stream);
}

/// Advice changes no value, and its effect on time is not modelled.
CUresult cuMemAdvise_v2(CUdeviceptr address, size_t bytes, CUmem_advise, CUmemLocation) {
  return driver_api([&] { require_managed(address, bytes); });
}

CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice ordinal) {
  return cuMemAdvise_v2(address, bytes, advice, location_of(ordinal));
}

CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t bytes, unsigned) {
  return driver_api([&] {
    stream_at(stream);
    require_managed(address, std::max<size_t>(bytes, 1));
  });
}
}
