#include "program/device/memory.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "support/log.hpp"

namespace smsp::device {
namespace {

/// More than any GPU has, since an architecture file does not say how much its card does.
constexpr std::uint64_t kMostDeviceBytes = std::uint64_t{512} << 30;
constexpr std::size_t kMostFreedRemembered = 4096;
constexpr std::size_t kMostPieces = 1024;
/// How far outside its allocation a pointer may lie, as in an array that counts from 1.
constexpr std::uint64_t kNearBytes = 64 << 10;

void require(bool condition, int error = Refused::kInvalidValue) {
  if (!condition) throw Refused{error};
}

/// The room on each side of an allocation, in which a kernel that overruns it meets nothing.
std::uint64_t gap_around(std::uint64_t bytes) {
  constexpr std::uint64_t kMostGap = std::uint64_t{4} << 30;
  return std::clamp(8 * bytes, 8 * kNearBytes, kMostGap);
}

/// As CUDA aligns it.
std::uint64_t alignment_of(std::uint64_t bytes, MemoryKind kind) {
  if (bytes > 1 << 20) return 2 << 20;
  return kind == MemoryKind::device ? 512 : 64 << 10;
}

Allocation* around(std::map<std::uint64_t, Allocation>& allocations, std::uint64_t address, std::uint64_t margin) {
  const auto after = allocations.upper_bound(address + margin);
  if (after == allocations.begin()) return nullptr;
  Allocation& allocation = std::prev(after)->second;
  return address < allocation.range.upper() + margin ? &allocation : nullptr;
}

}  // namespace

/// Addresses go up, so that one is used again only after terabytes of others.
std::uint64_t Memory::free_address(std::uint64_t bytes, MemoryKind kind) {
  const bool is_shared = kind != MemoryKind::device;
  std::uint64_t& next = is_shared ? next_shared_address_ : next_device_address_;
  const std::uint64_t end = is_shared ? kFirstSharedAddress + kSharedBytes : kFirstSharedAddress;
  const std::uint64_t gap = gap_around(bytes);
  const std::uint64_t alignment = alignment_of(bytes, kind);
  for (bool has_wrapped = false;;) {
    const std::uint64_t address = (next + gap + alignment - 1) / alignment * alignment;
    const auto neighbour = allocations_.lower_bound(next);
    if (address + bytes + gap > end) {
      require(!std::exchange(has_wrapped, true), Refused::kOutOfMemory);
      next = is_shared ? kFirstSharedAddress : kFirstDeviceAddress;
      freed_.clear();
    } else if (neighbour != allocations_.end() && neighbour->first < address + bytes + gap) {
      next = neighbour->second.range.upper();
    } else {
      next = address + bytes + gap;
      return address;
    }
  }
}

std::uint64_t Memory::allocate(std::uint64_t bytes, MemoryKind kind, std::string name) {
  if (bytes == 0) return 0;
  require(bytes <= kMostDeviceBytes - device_bytes_, Refused::kOutOfMemory);
  const Range range = range_of(free_address(bytes, kind), bytes);
  Allocation& allocation = allocations_[range.lower()] = {range, kind, std::move(name)};
  if (allocation.is_host_visible()) {
    known += range;
  } else {
    allocation.contents = std::make_shared<Contents>(Contents::filled(bytes, {}));
    device_bytes_ += bytes;
  }
  return range.lower();
}

void Memory::adopt(std::uint64_t address, std::uint64_t bytes) {
  require(address != 0 && bytes > 0 && bytes <= kMostDeviceBytes && address + bytes > address);
  const auto next = allocations_.lower_bound(address);
  require(find(address) == nullptr && (next == allocations_.end() || next->first >= address + bytes),
          Refused::kAlreadyRegistered);
  require(!is_assigned_address(address));
  allocations_[address] = {range_of(address, bytes), MemoryKind::registered};
  known += range_of(address, bytes);
  ++registered_;
}

void Memory::release(std::uint64_t address) {
  if (address == 0) return;
  require(allocations_.contains(address));
  if (queue_.is_busy_with(allocations_[address].range, true)) queue_.settle();
  Allocation allocation = std::move(allocations_.extract(address).mapped());
  known -= allocation.range;
  stale -= allocation.range;
  queue_.runner.computed_on -= allocation.range;
  due_bytes_ -= std::min(due_bytes_, allocation.stored_bytes);
  if (allocation.kind == MemoryKind::registered) {
    --registered_;
    return;
  }
  if (allocation.is_host_visible()) host_memory_.discard(allocation.range);
  if (!allocation.is_host_visible()) device_bytes_ -= bytes_in(allocation.range);
  freed_[address] = {.range = allocation.range, .name = allocation.name, .is_freed = true};
  freed_in_order_.push_back(address);
  if (freed_in_order_.size() > kMostFreedRemembered) {
    freed_.erase(freed_in_order_.front());
    freed_in_order_.pop_front();
  }
}

Allocation* Memory::find(std::uint64_t address) {
  return is_assigned_address(address) || registered_ > 0 ? around(allocations_, address, 0) : nullptr;
}

Allocation* Memory::near(std::uint64_t pointer) {
  if (!is_assigned_address(pointer)) {
    Allocation* own = find(pointer);
    return own != nullptr ? own : find(pointer - 1);
  }
  Allocation* alive = around(allocations_, pointer, kNearBytes);
  return alive != nullptr ? alive : around(freed_, pointer, 0);
}

/// Also lets the launches go first that use memory which the host can see.
Allocation* Memory::checked(std::uint64_t address, std::uint64_t bytes, bool to_write) {
  Allocation* allocation = find(address);
  require(allocation != nullptr ? bytes <= allocation->range.upper() - address
                                : address != 0 && !is_assigned_address(address) && address + bytes > address);
  if (queue_.is_busy_with(range_of(address, bytes), to_write)) queue_.settle();
  return allocation;
}

void Memory::assign(Allocation& target, std::uint64_t address, const Contents& part) {
  if (target.contents.use_count() > 1) target.contents = std::make_shared<Contents>(*target.contents);
  target.contents->assign(address - target.address(), part);
  if (target.contents->piece_count() > kMostPieces && target.contents->is_computed()) target.contents->flatten(store_);
}

void Memory::note_written(const Range& range) {
  known -= range;
  known += range;
  stale -= range;
}

void Memory::host_reads(const Range& range) {
  if (!intersects(stale, range) || std::exchange(has_warned_, true)) return;
  host_.tell(
      "Kernels compute nothing with --no-values, so what the program reads of their results is wrong from here on.");
}

void Memory::copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes) {
  if (bytes == 0) return;
  const Allocation* source = checked(from, bytes, false);
  Allocation* target = checked(to, bytes, true);
  const Range range = range_of(from, bytes);
  const bool from_device = source != nullptr && source->contents;
  const bool to_device = target != nullptr && target->contents;
  if (!to_device) host_reads(range);
  if (!from_device) {
    std::shared_ptr<Storage> storage = store_.make(bytes);
    host_memory_.read(from, storage->bytes());
    if (to_device) {
      target->stored_bytes = std::min(target->stored_bytes + bytes, bytes_in(target->range));
      assign(*target, to, Contents::stored(storage, store_));
    } else {
      host_memory_.write(to, storage->bytes());
    }
  } else if (const Contents part = source->contents_of(range); to_device) {
    assign(*target, to, part);
  } else {
    if (!part.is_computed()) log_line("computing what the host reads");
    queue_.compute(part);
    part.read([&](std::uint64_t offset, std::span<const std::byte> run) { host_memory_.write(to + offset, run); });
  }
  if (target == nullptr) return;

  const auto moved = [&](const Range& part) { return range_of(to + (part.lower() - from), bytes_in(part)); };
  const Ranges unknown = source != nullptr ? Ranges(range) - Ranges(known & range) : Ranges();
  const Ranges stale_parts = stale & range;
  note_written(moved(range));
  for (const Range& part : to_device ? unknown : stale_parts) known -= moved(part);
  for (const Range& part : stale_parts) stale += moved(part);
}

void Memory::fill(std::uint64_t to, std::byte value, std::uint64_t bytes) {
  if (bytes == 0) return;
  Allocation* target = checked(to, bytes, true);
  require(target != nullptr);
  const Contents filled = Contents::filled(bytes, value);
  if (target->contents) {
    assign(*target, to, filled);
  } else {
    filled.read([&](std::uint64_t offset, std::span<const std::byte> run) { host_memory_.write(to + offset, run); });
  }
  note_written(range_of(to, bytes));
}

void Memory::write(std::uint64_t to, std::span<const std::byte> from) {
  if (from.empty()) return;
  Allocation& target = *checked(to, from.size(), true);
  if (target.contents) {
    std::shared_ptr<Storage> storage = store_.make(from.size());
    storage->write(0, from);
    assign(target, to, Contents::stored(storage, store_));
  } else {
    host_memory_.write(to, from);
  }
  note_written(range_of(to, from.size()));
}

/// An allocation keeps its due while a queued launch holds its bytes, since that launch will write them in place.
std::uint64_t Memory::due_bytes() {
  due_bytes_ = 0;
  for (auto& [address, allocation] : allocations_) {
    if (!allocation.contents) continue;
    std::set<const Storage*> storages;
    std::uint64_t held = 0;
    for (const Contents::Piece& piece : allocation.contents->pieces()) {
      if (piece.value->storage && storages.insert(piece.value->storage.get()).second) held += piece.value->bytes;
    }
    const std::uint64_t computed = boost::icl::length(queue_.runner.computed_on & allocation.range);
    allocation.stored_bytes = std::min(std::max({allocation.stored_bytes, held, computed}), bytes_in(allocation.range));
    due_bytes_ += allocation.stored_bytes;
  }
  return due_bytes_;
}

bool Memory::holds_too_much() {
  return store_.bytes() > due_bytes_ + spare_bytes_ && store_.bytes() > due_bytes() + spare_bytes_;
}

void Memory::trim() {
  while (holds_too_much() || queue_.is_too_long()) {
    if (queue_.compute_oldest()) continue;
    // What is left are large copies of which later ones have overwritten most.
    for (auto& [address, allocation] : allocations_) {
      if (allocation.stored_bytes > 0) allocation.contents->flatten(store_);
    }
    return;
  }
}

}  // namespace smsp::device
