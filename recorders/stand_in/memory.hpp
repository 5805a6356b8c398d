// Device memory, and how much of its content is known. A device address is an address in this process.
#pragma once

#include <boost/icl/interval_map.hpp>
#include <boost/icl/interval_set.hpp>
#include <boost/icl/split_interval_set.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/launch.hpp"

namespace smsp::record {

enum class MemoryKind : std::uint8_t { device, managed, pinned, registered };

struct Allocation {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
  MemoryKind kind = MemoryKind::device;

  [[nodiscard]] std::uint64_t end() const { return address + bytes; }
  /// The program reads and writes it with no call that the stand-in could see.
  [[nodiscard]] bool is_host_visible() const { return kind != MemoryKind::device; }
};

struct Content {
  std::optional<std::string> blob;      ///< of the journal
  std::vector<std::uint64_t> pointers;  ///< that it may hold, if it is small enough to search
};

struct Piece {
  Buffer buffer;
  const Content* content = nullptr;  ///< null where unknown; good until the memory next changes
};

inline std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }
inline char* pointer_to(std::uint64_t address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Pages are committed only when the host writes data to them. Each function throws a Refusal as CUDA would.
class Memory {
 public:
  std::uint64_t allocate(std::uint64_t bytes, MemoryKind kind);
  /// Takes in memory that the program owns.
  void adopt(std::uint64_t address, std::uint64_t bytes);
  void release(std::uint64_t address);
  [[nodiscard]] std::uint64_t device_bytes() const { return device_bytes_; }

  /// Null for plain host memory.
  [[nodiscard]] const Allocation* find(std::uint64_t address) const;

  /// Either side may be plain host memory.
  void copy(std::uint64_t to, std::uint64_t from, std::uint64_t bytes);
  void fill(std::uint64_t to, std::uint8_t value, std::uint64_t bytes);
  [[nodiscard]] std::string read(const Buffer& buffer) const;

  /// An allocation in known and unknown parts. A known part over `most_bytes` counts as unknown.
  std::vector<Piece> pieces_of(const Allocation& allocation, std::uint64_t most_bytes);

  /// After a kernel that may write through the pointers `written`, and only reads through `read`.
  void forget(const std::set<std::uint64_t>& written, const std::set<std::uint64_t>& read);

  /// The program has waited for the GPU, and so may now use memory that both can reach.
  void host_has_waited();

 private:
  using Interval = boost::icl::interval<std::uint64_t>::type;

  static Interval span(std::uint64_t address, std::uint64_t bytes) {
    return Interval::right_open(address, address + bytes);
  }
  const Allocation* checked(std::uint64_t address, std::uint64_t bytes) const;
  void read_into(char* to, const Interval& range) const;
  void clear(const Allocation& allocation, const Interval& range);
  const Content& content_of(const Buffer& buffer);
  void drop_contents(const Allocation& allocation);

  std::map<std::uint64_t, Allocation> allocations_;
  boost::icl::interval_set<std::uint64_t> taken_;  ///< the addresses that are not free for an allocation
  std::uint64_t device_bytes_ = 0;
  boost::icl::split_interval_set<std::uint64_t> known_;  ///< keeps the bounds of each of the host's writes
  boost::icl::interval_set<std::uint64_t> computed_;     ///< what a kernel would have written
  boost::icl::interval_map<std::uint64_t, int> filled_;  ///< by memset, with the byte plus one, and never stored
  std::map<std::pair<std::uint64_t, std::uint64_t>, Content> contents_;  ///< by address and size
  bool host_visible_results_ = false;
};

}  // namespace smsp::record
