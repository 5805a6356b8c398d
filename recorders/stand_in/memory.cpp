#include "stand_in/memory.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>
#include <vector>

#include "stand_in/handles.hpp"
#include "stand_in/host.hpp"
#include "stand_in/schedule.hpp"
#include "stand_in/time/clock.hpp"

namespace smsp::record {
namespace {

constexpr std::uint64_t kPoolUnit = 32 << 20;

struct Allocations {
  std::map<std::uint64_t, Allocation> by_address;
  std::uint64_t made = 0;
};

std::map<std::uint64_t, Allocation>& allocations() { return lasting<Allocations>().by_address; }

/// To allocate or to free. A small allocation shares its pages with others, and a pool keeps its own.
void spend_time_on(const Allocation& allocation) {
  constexpr std::uint64_t kLeastWithOwnPages = 1 << 20;
  if (allocation.owner == Allocation::Owner::module) return;
  const bool has_own_pages = allocation.bytes >= kLeastWithOwnPages && !allocation.pool;
  program_clock::advance(has_own_pages ? device().host.allocation : device().host.copy_call);
}

}  // namespace

void Pool::take(std::uint64_t bytes) {
  used += bytes;
  reserved = std::max(reserved, rounded_up(used, kPoolUnit));
  most_used = std::max(most_used, used);
  most_reserved = std::max(most_reserved, reserved);
}

void Pool::trim_to(std::uint64_t bytes) { reserved = rounded_up(std::clamp(bytes, used, reserved), kPoolUnit); }

GraphMemory::GraphMemory(std::uint64_t bytes) : address(allocate({.bytes = bytes})) {}

GraphMemory::~GraphMemory() {
  try {
    if (!is_in_use && allocation_at(address) != nullptr) release(address);
  } catch (const Refusal&) {
    // A kernel has failed, which every later call reports.
  } catch (const std::exception& error) {
    stop(error.what());
  }
}

void map_shared_memory() {
  using ::smsp::device::kFirstSharedAddress;
  using ::smsp::device::kSharedBytes;
  static bool is_mapped = false;
  if (is_mapped) return;
  const int file = open(ask("shared_file").get<std::string>().c_str(), O_RDWR | O_CLOEXEC);
  void* start = pointer_to(kFirstSharedAddress);
  if (file < 0 || mmap(start, kSharedBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED_NOREPLACE, file, 0) != start)
    throw std::system_error(errno, std::generic_category(), "managed and pinned memory cannot be mapped");
  close(file);
  madvise(start, kSharedBytes, MADV_DONTDUMP);
  is_mapped = true;
}

std::uint64_t allocate(Allocation wanted) {
  if (wanted.kind != MemoryKind::device) map_shared_memory();
  const std::uint64_t address = wanted.address = ask("allocate", {{"bytes", wanted.bytes}, {"kind", wanted.kind}});
  note_allocation(std::move(wanted));
  return address;
}

void note_allocation(Allocation allocation) {
  if (allocation.bytes == 0) return;
  if (allocation.pool) allocation.pool->take(allocation.bytes);
  spend_time_on(allocation);
  allocation.id = ++lasting<Allocations>().made;
  const std::uint64_t address = allocation.address;
  allocations()[address] = std::move(allocation);
}

void note_freed(std::uint64_t address) {
  const Allocation& allocation = allocation_starting_at(address);
  spend_time_on(allocation);
  if (allocation.pool) {
    allocation.pool->used -= allocation.bytes;
    allocation.pool->trim_to(allocation.pool->release_threshold);
  }
  allocations().erase(address);
}

void release(std::uint64_t address) {
  wait_for_all();
  note_freed(address);
  ask("release", address);
}

void release_all() {
  std::vector<std::uint64_t> addresses;
  for (const auto& [address, allocation] : allocations()) {
    if (allocation.owner != Allocation::Owner::module) addresses.push_back(address);
  }
  for (const std::uint64_t address : addresses) release(address);
}

Allocation* allocation_at(std::uint64_t address) {
  const auto after = allocations().upper_bound(address);
  if (after == allocations().begin()) return nullptr;
  Allocation& allocation = std::prev(after)->second;
  return address - allocation.address < allocation.bytes ? &allocation : nullptr;
}

bool is_of_kind(std::uint64_t address, MemoryKind kind) {
  const Allocation* allocation = allocation_at(address);
  return allocation != nullptr && allocation->kind == kind;
}

Allocation& allocation_starting_at(std::uint64_t address, cudaError_t otherwise) {
  require(allocations().contains(address), otherwise);
  return allocations()[address];
}

void require_reachable(std::uint64_t address, std::uint64_t bytes) {
  const Allocation* allocation = allocation_at(address);
  require(allocation != nullptr ? bytes <= allocation->address + allocation->bytes - address
                                : address != 0 && !::smsp::device::is_assigned_address(address));
}

std::uint64_t used_device_bytes() {
  std::uint64_t bytes = 0;
  for (const auto& [address, allocation] : allocations()) {
    if (allocation.kind == MemoryKind::device && allocation.owner != Allocation::Owner::reservation)
      bytes += allocation.bytes;
  }
  return bytes;
}

}  // namespace smsp::record
