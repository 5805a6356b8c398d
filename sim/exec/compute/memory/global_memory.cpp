#include "exec/compute/memory/global_memory.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace smsp::exec::computing {
namespace {

/// An address below this is taken to be a null pointer with an index added.
constexpr std::uint64_t kNearNull = std::uint64_t{1} << 32;

std::string name_of(const Allocation& allocation) {
  return fmt::format("{} of {} at {:#x}", allocation.name.empty() ? "the allocation" : allocation.name,
                     counted(allocation.bytes, "byte"), allocation.address);
}

std::uint64_t distance_from(const Allocation& allocation, std::uint64_t address) {
  if (address < allocation.address) return allocation.address - address;
  return std::max(address - allocation.address + 1, allocation.bytes) - allocation.bytes;
}

}  // namespace

void GlobalMemory::add(const Allocation& allocation, bool is_constant) {
  if (allocation.bytes == 0) return;
  if (allocation.data == nullptr) return freed_.push_back(allocation);
  live_.push_back({allocation, 0, is_constant});
}

void GlobalMemory::sort() {
  std::ranges::sort(live_, {}, &Region::address);
  for (std::uint32_t index = 0; index < live_.size(); ++index) live_[index].index = index;
}

const Region* GlobalMemory::find(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(live_, address, {}, &Region::address);
  return after != live_.begin() && after[-1].holds(address, 1) ? &after[-1] : nullptr;
}

std::string GlobalMemory::describe(std::uint64_t address, std::uint64_t bytes) const {
  if (const Region* region = find(address)) {
    if (region->holds(address, bytes)) return "in " + name_of(*region);
    return "across the end of " + name_of(*region);
  }
  for (const Allocation& freed : freed_) {
    if (distance_from(freed, address) == 0) return fmt::format("in {}, which has been freed", name_of(freed));
  }
  if (address < kNearNull) return address == 0 ? "through a null pointer" : "near a null pointer";
  const Region* nearest = nullptr;
  for (const Region& region : live_) {
    if (region.is_constant) continue;
    if (nearest == nullptr || distance_from(region, address) < distance_from(*nearest, address)) nearest = &region;
  }
  if (nearest == nullptr) return "with nothing allocated";
  if (address < nearest->address) {
    return fmt::format("{} before {}", counted(nearest->address - address, "byte"), name_of(*nearest));
  }
  return fmt::format("{} past the end of {}", counted(address - nearest->address - nearest->bytes, "byte"),
                     name_of(*nearest));
}

}  // namespace smsp::exec::computing
