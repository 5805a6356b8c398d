// The driver's calls that reserve addresses and map memory to them. A reservation is one allocation, so that an array
// may span several mappings. Physical memory is another, whose content moves to where it is mapped and back.
#include <algorithm>
#include <bit>
#include <map>
#include <vector>

#include "stand_in/contexts.hpp"
#include "stand_in/handles.hpp"
#include "stand_in/host.hpp"
#include "stand_in/memory.hpp"
#include "stand_in/schedule.hpp"

using namespace smsp::record;

namespace {

constexpr std::uint64_t kGranularity = 2 << 20;

struct Physical {
  CUmemAllocationProp properties{};
  int references = 1;  ///< of the program, which may release it while it is mapped
  bool is_mapped = false;
};

struct Mapping {
  std::uint64_t bytes = 0;
  std::uint64_t physical = 0;
  CUmemAccess_flags access = CU_MEM_ACCESS_FLAGS_PROT_NONE;
};

struct VirtualMemory {
  std::map<std::uint64_t, Physical> physical;  ///< a handle is the address of its allocation
  std::map<std::uint64_t, Mapping> mappings;
};

std::map<std::uint64_t, Mapping>& mappings() { return lasting<VirtualMemory>().mappings; }

Physical& physical_at(std::uint64_t handle) {
  require(lasting<VirtualMemory>().physical.contains(handle) && allocation_at(handle) != nullptr);
  return lasting<VirtualMemory>().physical[handle];
}

void release_if_unused(std::uint64_t handle) {
  if (physical_at(handle).references > 0 || physical_at(handle).is_mapped) return;
  lasting<VirtualMemory>().physical.erase(handle);
  release(handle);
}

const Allocation& reservation_around(std::uint64_t address, std::uint64_t bytes) {
  const Allocation& reservation = result(allocation_at(address));
  require(reservation.owner == Allocation::Owner::reservation && bytes > 0 && (address | bytes) % kGranularity == 0);
  require_reachable(address, bytes);
  return reservation;
}

bool has_mapping_in(std::uint64_t address, std::uint64_t bytes) {
  const auto after = mappings().lower_bound(address + bytes);
  return after != mappings().begin() && std::prev(after)->first + std::prev(after)->second.bytes > address;
}

Mapping& mapping_around(std::uint64_t address) {
  require(has_mapping_in(address, 1));
  return std::prev(mappings().upper_bound(address))->second;
}

/// The range must be made of whole mappings.
std::vector<std::uint64_t> mappings_of(std::uint64_t address, std::uint64_t bytes) {
  std::vector<std::uint64_t> starts;
  std::uint64_t at = address;
  for (; at - address < bytes; at += mappings()[at].bytes) {
    require(mappings().contains(at));
    starts.push_back(at);
  }
  require(bytes > 0 && at == address + bytes);
  return starts;
}

}  // namespace

extern "C" {

CUresult cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp*, CUmemAllocationGranularity_flags) {
  return driver_api([&] { result(bytes) = kGranularity; });
}

/// The address that the program would like is only a hint.
CUresult cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t alignment, CUdeviceptr,
                             unsigned long long flags) {
  return driver_api([&] {
    require(bytes > 0 && bytes % kGranularity == 0 && std::popcount(alignment) <= 1 && flags == 0);
    const std::uint64_t unit = std::max<std::uint64_t>(alignment, kGranularity);
    result(address) =
        rounded_up(allocate({.bytes = bytes + unit - kGranularity, .owner = Allocation::Owner::reservation}), unit);
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  return driver_api([&] {
    const Allocation& reservation = reservation_around(address, bytes);
    require(!has_mapping_in(reservation.address, reservation.bytes));
    release(reservation.address);
  });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t bytes, const CUmemAllocationProp* properties,
                     unsigned long long flags) {
  return driver_api([&] {
    require(bytes > 0 && bytes % kGranularity == 0 && flags == 0);
    require(result(properties).location.type == CU_MEM_LOCATION_TYPE_DEVICE, cudaErrorNotSupported);
    require(properties->location.id == 0, cudaErrorInvalidDevice);
    result(handle) = allocate({.bytes = bytes, .owner = Allocation::Owner::physical});
    lasting<VirtualMemory>().physical[*handle] = {*properties};
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return driver_api([&] {
    require(physical_at(handle).references > 0);
    --physical_at(handle).references;
    release_if_unused(handle);
  });
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  return driver_api([&] {
    Physical& physical = physical_at(handle);
    reservation_around(address, bytes);
    require(flags == 0 && !has_mapping_in(address, bytes));
    require(offset == 0 && bytes == allocation_at(handle)->bytes, cudaErrorNotSupported);
    if (physical.is_mapped) stop("smsp cannot map the same memory at two addresses at once");
    ask("move", Rows{.to = address, .from = handle, .width = bytes});
    physical.is_mapped = true;
    mappings()[address] = {bytes, handle};
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  return driver_api([&] {
    wait_for_all();
    for (const std::uint64_t start : mappings_of(address, bytes)) {
      const Mapping mapping = mappings().extract(start).mapped();
      ask("move", Rows{.to = mapping.physical, .from = start, .width = mapping.bytes});
      physical_at(mapping.physical).is_mapped = false;
      release_if_unused(mapping.physical);
    }
  });
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc* access, size_t count) {
  return driver_api([&] {
    require(count > 0 && result(access).location.id == 0);
    for (const std::uint64_t start : mappings_of(address, bytes)) mappings()[start].access = access->flags;
  });
}

CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation*, CUdeviceptr address) {
  return driver_api([&] { result(flags) = mapping_around(address).access; });
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* pointer) {
  return driver_api([&] {
    result(handle) = mapping_around(address_of(pointer)).physical;
    ++physical_at(*handle).references;
  });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties, CUmemGenericAllocationHandle handle) {
  return driver_api([&] { result(properties) = physical_at(handle).properties; });
}
}
