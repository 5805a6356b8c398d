// Follows the pointers of one launch to the allocations that it may touch.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "program/device/memory.hpp"

namespace smsp::device {

struct ByAddress {
  bool operator()(const Allocation* a, const Allocation* b) const { return a->address() < b->address(); }
};
using Allocations = std::set<Allocation*, ByAddress>;

/// Finds the pointers in allocations, and remembers them by the content.
class Tables {
 public:
  Tables(Memory& memory, HostMemory& host_memory, Queue& queue)
      : memory_(memory), host_memory_(host_memory), queue_(queue) {}

  /// Adds the allocations that the table points into. Returns false if its content is not at hand.
  bool follow(const Allocation& table, bool may_compute, Allocations& into);

 private:
  Memory& memory_;
  HostMemory& host_memory_;
  Queue& queue_;
  std::unordered_map<Digest, std::vector<std::uint64_t>> pointers_;
};

class Targets {
 public:
  /// `heap` is the address of the device's heap, if it has one.
  Targets(const Call& call, Memory& memory, Tables& tables, std::uint64_t heap);

  struct Found {
    Allocations allocations;
    Allocations tables;    ///< of pointers, on the way to the allocations
    bool is_whole = true;  ///< false if a table could not be read
  };
  /// With `may_compute`, launches run where a table is their result.
  Found find(const Origins& origins, bool may_compute);

  /// Those that the parameters, the constants and the variables' names lead to.
  [[nodiscard]] Allocations direct() const;

  struct Use {
    bool writes = false;
    bool varies = false;
  };
  struct Uses {
    std::map<Allocation*, Use, ByAddress> allocations;
    /// It looks as if it would fault, or else has a pointer that smsp cannot follow.
    bool is_in_doubt = false;
    bool is_bounded = true;  ///< false if it has been given every allocation
  };
  /// A launch that runs soon needs its tables anyway, so they are computed. `is_seen_to_stray` says whether a look
  /// shows the launch reading where none of its pointers leads.
  Uses uses(bool runs_soon, const std::function<bool()>& is_seen_to_stray);

 private:
  struct Pointer {
    int bank = 0;
    int offset = 0;
    Allocation* allocation = nullptr;
  };

  void add_pointers(int bank, int offset, std::string_view bytes);
  [[nodiscard]] Allocations of_root(const Root& root) const;
  [[nodiscard]] bool may_need_no_allocation(const Origins& origins) const;

  const Call& call_;
  const Reach& reach_;
  Memory& memory_;
  Tables& tables_;
  std::uint64_t heap_;
  std::vector<Pointer> pointers_;  ///< in the constant banks
};

}  // namespace smsp::device
