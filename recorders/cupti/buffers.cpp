#include "cupti/buffers.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

namespace smsp::record {
namespace {

constexpr std::uint64_t kPoolBytes = 2 << 20;

struct Allocation {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  bool is_expandable = false;
  std::set<std::uint64_t> pointers;  ///< of the launch, into it
};

/// An expandable segment is a reserved range that is mapped in chunks, and the driver gives only one chunk's bounds. A
/// tensor may go on through all the mapped chunks that follow.
std::optional<Allocation> allocation_from(const Driver& driver, std::uint64_t pointer) {
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
  if (driver.cuMemGetAddressRange(&start, &bytes, pointer) != CUDA_SUCCESS) return std::nullopt;
  Allocation found{start, start + bytes};
  CUdeviceptr reserved = 0;
  std::size_t reserved_bytes = 0;
  driver.cuPointerGetAttribute(&reserved, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, pointer);
  driver.cuPointerGetAttribute(&reserved_bytes, CU_POINTER_ATTRIBUTE_RANGE_SIZE, pointer);
  found.is_expandable = reserved_bytes > bytes;
  while (found.is_expandable && found.end < reserved + reserved_bytes &&
         driver.cuMemGetAddressRange(&start, &bytes, found.end) == CUDA_SUCCESS && start == found.end) {
    found.end += bytes;
  }
  return found;
}

std::vector<Allocation> allocations_of(const Driver& driver, const std::set<std::uint64_t>& pointers) {
  std::vector<Allocation> all;
  for (const std::uint64_t pointer : pointers) {
    if (all.empty() || pointer >= all.back().end) {
      const std::optional<Allocation> found = allocation_from(driver, pointer);
      if (!found) continue;
      all.push_back(*found);
    }
    all.back().pointers.insert(pointer);
  }
  return all;
}

std::set<std::uint64_t> steering_pointers(const std::vector<Allocation>& allocations, std::string_view parameters,
                                          const ContentLimits& limits) {
  const auto is_pointer = [&](std::uint64_t value) {
    return std::ranges::any_of(allocations, [&](const Allocation& each) { return each.pointers.contains(value); });
  };
  std::map<Slot, std::uint64_t> pointers;
  add_pointers({0, 0}, parameters, is_pointer, pointers);
  std::set<std::uint64_t> steering;
  for (const std::set<Slot>& origins : limits.steering) {
    for (const auto& [slot, pointer] : pointers) {
      if (may_come_from(origins, slot)) steering.insert(pointer);
    }
  }
  return steering;
}

/// Each buffer ends at the next pointer. A tensor of a pool may be far smaller than that, so its start is wanted.
void add_parts(const Allocation& allocation, bool is_pool, const std::set<std::uint64_t>& steering,
               const ContentLimits& limits, std::vector<FoundBuffer>& found) {
  const std::uint64_t first = *allocation.pointers.begin();
  if (!is_pool && first > allocation.start) found.push_back({{allocation.start, first - allocation.start}});
  for (const std::uint64_t pointer : allocation.pointers) {
    const auto next = allocation.pointers.upper_bound(pointer);
    const std::uint64_t bytes = (next == allocation.pointers.end() ? allocation.end : *next) - pointer;
    const bool steers = steering.contains(pointer);
    const std::uint64_t most = steers ? limits.steering_bytes : limits.bytes;
    const std::uint64_t kept = is_pool || steers || bytes <= most ? std::min(bytes, most) : 0;
    // A pool of 2 MiB is cut where the content ends. In a larger one the tensor may well go on.
    const std::uint64_t size = is_pool && !allocation.is_expandable && kept > 0 ? kept : bytes;
    found.push_back({{pointer, size}, kept});
    if (size < bytes) found.push_back({{pointer + size, bytes - size}});
  }
}

}  // namespace

std::vector<FoundBuffer> find_buffers(const Driver& driver, std::string_view parameters,
                                      const std::set<std::uint64_t>& further, const ContentLimits& limits) {
  std::set<std::uint64_t> pointers = further;
  for (const std::uint64_t pointer : possible_pointers(parameters)) pointers.insert(pointer);
  const std::vector<Allocation> allocations = allocations_of(driver, pointers);
  std::set<std::uint64_t> steering = steering_pointers(allocations, parameters, limits);
  steering.insert(further.begin(), further.end());
  std::vector<FoundBuffer> found;
  for (const Allocation& allocation : allocations) {
    const std::uint64_t bytes = allocation.end - allocation.start;
    const bool is_small = bytes <= limits.bytes && !allocation.is_expandable;
    const bool is_pool = allocation.is_expandable || (bytes == kPoolBytes && limits.bytes > 0);
    const bool steers =
        std::ranges::any_of(allocation.pointers, [&](std::uint64_t each) { return steering.contains(each); });
    if (limits.is_library_call) {
      add_parts(allocation, true, steering, limits, found);
    } else if (!is_small && (is_pool || steers)) {
      add_parts(allocation, is_pool, steering, limits, found);
    } else {
      found.push_back({{allocation.start, bytes}, is_small ? bytes : 0});
    }
  }
  return found;
}

}  // namespace smsp::record
