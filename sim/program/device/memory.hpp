// A process's allocations, and what the host does to them. Each function throws Refused as CUDA would.
#pragma once

#include <boost/icl/split_interval_set.hpp>
#include <deque>
#include <map>
#include <memory>
#include <string>

#include "program/device/addresses.hpp"
#include "program/device/queue.hpp"

namespace smsp::device {

struct Allocation {
  Range range;
  MemoryKind kind = MemoryKind::device;
  std::string name;
  /// After all that has been queued. Null where the host can see the memory, and once it is freed.
  std::shared_ptr<Contents> contents;
  bool is_freed = false;
  /// A variable whose address neither the host nor a kernel has had, so that no pointer can lead to it.
  bool is_hidden = false;
  std::uint64_t stored_bytes = 0;  ///< of this process's memory that are its own due

  [[nodiscard]] std::uint64_t address() const { return range.lower(); }
  [[nodiscard]] bool is_host_visible() const { return kind != MemoryKind::device; }
  [[nodiscard]] Contents contents_of(const Range& part) const {
    return contents->slice(part.lower() - address(), bytes_in(part));
  }
};

class Memory {
 public:
  /// Queued launches may keep up to `spare_bytes` alive that the program has since overwritten or freed.
  Memory(Host& host, HostMemory& host_memory, Store& store, Queue& queue, std::uint64_t spare_bytes)
      : host_(host), host_memory_(host_memory), store_(store), queue_(queue), spare_bytes_(spare_bytes) {}

  /// Returns 0 for no bytes.
  std::uint64_t allocate(std::uint64_t bytes, MemoryKind kind, std::string name = {});
  /// Takes in memory that the program owns.
  void adopt(std::uint64_t address, std::uint64_t bytes);
  void release(std::uint64_t address);
  /// The program has got that address of a variable.
  void reveal(std::uint64_t address) {
    if (Allocation* const variable = find(address)) variable->is_hidden = false;
  }
  [[nodiscard]] std::uint64_t device_bytes() const { return device_bytes_; }

  /// Null for plain host memory.
  [[nodiscard]] Allocation* find(std::uint64_t address);
  /// Also takes a pointer just outside an allocation, or into one that was freed lately.
  [[nodiscard]] Allocation* near(std::uint64_t pointer);
  [[nodiscard]] std::map<std::uint64_t, Allocation>& allocations() { return allocations_; }
  [[nodiscard]] bool has_registered_memory() const { return registered_ > 0; }

  /// Either side may be plain host memory.
  void copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes);
  void fill(std::uint64_t to, std::byte value, std::uint64_t bytes);
  /// From this process.
  void write(std::uint64_t to, std::span<const std::byte> from);

  /// Whether more than the spare bytes are alive that the program has since overwritten or freed.
  bool holds_too_much();
  /// Computes queued launches until they keep little alive.
  void trim();

  /// What somebody has written. It keeps the bounds of each of the host's writes.
  boost::icl::split_interval_set<std::uint64_t, std::less, Range> known;
  /// What kernels would have written, where they compute nothing.
  Ranges stale;
  /// Warns, once, if the host reads any of that here.
  void host_reads(const Range& range);

 private:
  std::uint64_t free_address(std::uint64_t bytes, MemoryKind kind);
  Allocation* checked(std::uint64_t address, std::uint64_t bytes, bool to_write);
  void assign(Allocation& target, std::uint64_t address, const Contents& part);
  void note_written(const Range& range);
  std::uint64_t due_bytes();

  Host& host_;
  HostMemory& host_memory_;
  Store& store_;
  Queue& queue_;
  std::uint64_t spare_bytes_;
  std::uint64_t due_bytes_ = 0;  ///< the sum of stored_bytes, or less

  std::map<std::uint64_t, Allocation> allocations_;
  std::map<std::uint64_t, Allocation> freed_;
  std::deque<std::uint64_t> freed_in_order_;
  std::uint64_t next_device_address_ = kFirstDeviceAddress;
  std::uint64_t next_shared_address_ = kFirstSharedAddress;
  std::uint64_t device_bytes_ = 0;
  std::size_t registered_ = 0;
  bool has_warned_ = false;
};

}  // namespace smsp::device
