// The driver's calls that allocate and free in a stream's order.
#include "stand_in/contexts.hpp"
#include "stand_in/streams.hpp"

using namespace smsp::record;

namespace {

struct Pools {
  Handle standard = keep_new(Pool{});
  Handle current = standard;
};

std::uint64_t& counter_of(Pool& pool, CUmemPool_attribute attribute) {
  switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD: return pool.release_threshold;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT: return pool.reserved;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH: return pool.most_reserved;
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT: return pool.used;
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH: return pool.most_used;
    default: throw Refusal{cudaErrorInvalidValue};
  }
}

/// Null for the attributes that are numbers of bytes.
int* policy_of(Pool& pool, CUmemPool_attribute attribute) {
  if (attribute >= CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) return nullptr;
  return &pool.reuse_policies.try_emplace(attribute, 1).first->second;
}

}  // namespace

extern "C" {

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool pool, CUstream handle) {
  return driver_api([&] {
    Stream& stream = stream_at(handle);
    if (!stream.capture || bytes == 0) {
      result(address) = allocate({.bytes = bytes, .pool = shared_at<Pool>(pool)});
      return;
    }
    Work work = allocation_work({.bytesize = bytes});
    result(address) = work.memory->address;
    submit(stream, std::move(work));
  });
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream stream) {
  return driver_api([&] { checked(cuMemAllocFromPoolAsync(address, bytes, lasting<Pools>().current, stream)); });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
  return driver_api([&] {
    Stream& stream = stream_at(handle);
    if (address == 0) return;
    const Allocation& allocation = allocation_starting_at(address);
    require(allocation.owner == Allocation::Owner::program && allocation.kind == MemoryKind::device);
    if (stream.capture || !allocation.graph.expired()) return submit(stream, free_work(address));
    submit(stream, Work(CU_GRAPH_NODE_TYPE_EMPTY, Release{address}));
    note_freed(address);
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice ordinal) {
  return on_device(ordinal, [&] { result(pool) = lasting<Pools>().standard; });
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice ordinal) {
  return on_device(ordinal, [&] { result(pool) = lasting<Pools>().current; });
}

CUresult cuDeviceSetMemPool(CUdevice ordinal, CUmemoryPool pool) {
  return on_device(ordinal, [&] { lasting<Pools>().current = {&object_at<Pool>(pool)}; });
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties) {
  return driver_api([&] {
    require(result(properties).allocType == CU_MEM_ALLOCATION_TYPE_PINNED && properties->location.id == 0);
    require(properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE, cudaErrorNotSupported);
    result(pool) = keep_new(Pool{});
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  return driver_api([&] {
    Pools& pools = lasting<Pools>();
    require(pool != pools.standard.object);
    destroy<Pool>(pool);
    if (pool == pools.current.object) pools.current = pools.standard;
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t bytes) {
  return driver_api([&] { object_at<Pool>(pool).trim_to(bytes); });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return driver_api([&] {
    auto& pool = object_at<Pool>(handle);
    if (const int* policy = policy_of(pool, attribute)) {
      result(static_cast<int*>(value)) = *policy;
    } else {
      result(static_cast<std::uint64_t*>(value)) = counter_of(pool, attribute);
    }
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return driver_api([&] {
    auto& pool = object_at<Pool>(handle);
    if (int* policy = policy_of(pool, attribute)) {
      *policy = result(static_cast<int*>(value));
      return;
    }
    const std::uint64_t bytes = result(static_cast<std::uint64_t*>(value));
    const bool is_high_mark =
        attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH || attribute == CU_MEMPOOL_ATTR_USED_MEM_HIGH;
    require(attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD || (is_high_mark && bytes == 0));
    counter_of(pool, attribute) = bytes;
  });
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc*, size_t) {
  return driver_api([&] { object_at<Pool>(pool); });
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool pool, CUmemLocation*) {
  return driver_api([&] {
    object_at<Pool>(pool);
    result(flags) = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  });
}

/// A graph's memory goes with the graph, so none is ever spare.
CUresult cuDeviceGraphMemTrim(CUdevice ordinal) {
  return on_device(ordinal, [] {});
}
}
