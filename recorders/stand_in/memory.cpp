#include "stand_in/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "stand_in/host.hpp"
#include "stand_in/refusal.hpp"

namespace smsp::record {
namespace {

namespace icl = boost::icl;

/// More than any GPU has, since an architecture file does not say how much its card does.
constexpr std::uint64_t kMostDeviceBytes = std::uint64_t{512} << 30;
constexpr std::uint64_t kMostSearchedBytes = 64 << 10;
constexpr std::size_t kMostKnownParts = 16;

/// A prediction depends on where buffers lie, so each run gets the same addresses. Linux maps nothing of its own here.
constexpr std::uint64_t kFirstAddress = std::uint64_t{0x2000} << 32;

/// Whole pages of any Linux, and at least a byte more, so that a pointer to an allocation's end is in no other.
std::uint64_t room_for(std::uint64_t bytes) {
  constexpr std::uint64_t kPage = 64 << 10;
  return (bytes / kPage + 1) * kPage;
}

void tell_of_missing_results() {
  tell_once("Kernels compute nothing without a GPU, so what the program reads of their results is wrong from here on.");
}

bool holds_any(const icl::interval<std::uint64_t>::type& range, const std::set<std::uint64_t>& addresses) {
  const auto first = addresses.lower_bound(range.lower());
  return first != addresses.end() && *first < range.upper();
}

}  // namespace

std::uint64_t Memory::allocate(std::uint64_t bytes, MemoryKind kind) {
  if (bytes == 0) return 0;
  require(bytes <= kMostDeviceBytes - device_bytes_, cudaErrorMemoryAllocation);
  std::uint64_t lowest = kFirstAddress;
  for (auto used = taken_.begin(); used != taken_.end() && used->lower() < lowest + room_for(bytes); ++used) {
    lowest = std::max(lowest, used->upper());
  }
  void* start =
      mmap(pointer_to(lowest), bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(start != MAP_FAILED, cudaErrorMemoryAllocation);
  taken_ += span(address_of(start), room_for(bytes));
  const Allocation& allocation = allocations_[address_of(start)] = {address_of(start), bytes, kind};
  if (allocation.is_host_visible()) known_ += span(allocation.address, bytes);
  if (kind == MemoryKind::device) device_bytes_ += bytes;
  return allocation.address;
}

void Memory::adopt(std::uint64_t address, std::uint64_t bytes) {
  require(address != 0 && bytes > 0);
  require(find(address) == nullptr && find(address + bytes - 1) == nullptr, cudaErrorHostMemoryAlreadyRegistered);
  allocations_[address] = {address, bytes, MemoryKind::registered};
  known_ += span(address, bytes);
}

void Memory::release(std::uint64_t address) {
  if (address == 0) return;
  require(allocations_.contains(address));
  const Allocation allocation = allocations_.extract(address).mapped();
  clear(allocation, span(address, allocation.bytes));
  if (allocation.kind == MemoryKind::device) device_bytes_ -= allocation.bytes;
  if (allocation.kind == MemoryKind::registered) return;
  munmap(pointer_to(address), allocation.bytes);
  taken_ -= span(address, room_for(allocation.bytes));
}

const Allocation* Memory::find(std::uint64_t address) const {
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return nullptr;
  const Allocation& allocation = std::prev(after)->second;
  return address < allocation.end() ? &allocation : nullptr;
}

const Allocation* Memory::checked(std::uint64_t address, std::uint64_t bytes) const {
  const Allocation* allocation = find(address);
  require(address != 0 && (allocation == nullptr || bytes <= allocation->end() - address));
  return allocation;
}

void Memory::drop_contents(const Allocation& allocation) {
  contents_.erase(contents_.lower_bound({allocation.address, 0}), contents_.lower_bound({allocation.end(), 0}));
}

void Memory::clear(const Allocation& allocation, const Interval& range) {
  known_ -= range;
  computed_ -= range;
  filled_ -= range;
  drop_contents(allocation);
}

void Memory::read_into(char* to, const Interval& range) const {
  std::memmove(to, pointer_to(range.lower()), icl::length(range));
  for (const auto& [part, value] : filled_& range) {
    std::memset(to + (part.lower() - range.lower()), value - 1, icl::length(part));
  }
}

std::string Memory::read(const Buffer& buffer) const {
  std::string bytes(buffer.bytes, '\0');
  read_into(bytes.data(), span(buffer.address, buffer.bytes));
  return bytes;
}

void Memory::copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) {
  if (bytes == 0) return;
  const Allocation* source = checked(from, bytes);
  const Allocation* target = checked(to, bytes);
  const Interval range = span(from, bytes);
  const bool to_host = target == nullptr || target->is_host_visible();
  if (to_host && icl::intersects(computed_, range)) tell_of_missing_results();
  if (to_host) read_into(pointer_to(to), range);
  if (target == nullptr) return;

  const auto moved = [&](const Interval& part) { return span(to + (part.lower() - from), icl::length(part)); };
  const auto known = source == nullptr ? icl::split_interval_set<std::uint64_t>(range) : known_ & range;
  const auto computed = computed_ & range;
  const auto filled = filled_ & range;
  clear(*target, moved(range));
  for (const Interval& part : known) known_ += moved(part);
  if (to_host) return;
  for (const Interval& part : computed) computed_ += moved(part);
  auto stored = known;
  for (const auto& [part, value] : filled) {
    filled_.set({moved(part), value});
    stored -= part;
  }
  for (const Interval& part : stored) {
    std::memmove(pointer_to(moved(part).lower()), pointer_to(part.lower()), icl::length(part));
  }
}

void Memory::fill(std::uint64_t to, std::uint8_t value, std::uint64_t bytes) {
  if (bytes == 0) return;
  const Allocation* target = checked(to, bytes);
  require(target != nullptr);
  clear(*target, span(to, bytes));
  known_ += span(to, bytes);
  if (target->is_host_visible()) {
    std::memset(pointer_to(to), value, bytes);
  } else {
    filled_.set({span(to, bytes), value + 1});
  }
}

const Content& Memory::content_of(const Buffer& buffer) {
  const auto [entry, is_new] = contents_.try_emplace({buffer.address, buffer.bytes});
  if (is_new) {
    const std::string bytes = read(buffer);
    entry->second.blob = journal().store_content(bytes);
    if (bytes.size() <= kMostSearchedBytes) entry->second.pointers = possible_pointers(bytes);
  }
  return entry->second;
}

std::vector<Piece> Memory::pieces_of(const Allocation& allocation, std::uint64_t most_bytes) {
  const icl::interval_set<std::uint64_t> known(known_ & span(allocation.address, allocation.bytes));
  std::vector<Piece> pieces;
  std::uint64_t next = allocation.address;
  for (const Interval& part : known) {
    if (icl::length(part) > most_bytes || known.iterative_size() > kMostKnownParts) continue;
    if (part.lower() > next) pieces.push_back({{next, part.lower() - next}});
    const Buffer buffer{part.lower(), icl::length(part)};
    pieces.push_back({buffer, &content_of(buffer)});
    next = part.upper();
  }
  if (next < allocation.end()) pieces.push_back({{next, allocation.end() - next}});
  return pieces;
}

/// A store may reach anywhere in its pointer's allocation. But programs also deal their arrays out of one allocation,
/// so an array that the host wrote by itself stays known if the kernel has a pointer into it that it only reads
/// through.
void Memory::forget(const std::set<std::uint64_t>& written, const std::set<std::uint64_t>& read) {
  for (const std::uint64_t pointer : written) {
    const Allocation* allocation = find(pointer);
    if (allocation == nullptr) continue;
    const Interval whole = span(allocation->address, allocation->bytes);
    icl::interval_set<std::uint64_t> lost(whole);
    for (const Interval& part : known_& whole) {
      if (holds_any(part, read) && !holds_any(part, written)) lost -= part;
    }
    known_ -= lost;
    computed_ += lost;
    host_visible_results_ |= allocation->is_host_visible();
  }
}

void Memory::host_has_waited() {
  if (host_visible_results_) tell_of_missing_results();
  std::erase_if(contents_, [this](const auto& entry) { return find(entry.first.first)->is_host_visible(); });
}

}  // namespace smsp::record
