// The allocations of a launch, by address. Every access is checked against them, so no kernel can reach the host.
#pragma once

#include <string>
#include <vector>

#include "exec/compute/device.hpp"

namespace smsp::exec::computing {

enum class Use : std::uint8_t {
  read,
  write,
  update,  ///< reads and writes
  reduce,  ///< updates, and tells the thread nothing
};

struct Region : Allocation {
  std::uint32_t index = 0;
  bool is_constant = false;

  [[nodiscard]] bool holds(std::uint64_t first, std::uint64_t count) const {
    return first - address < bytes && count <= bytes - (first - address);
  }
};

class GlobalMemory {
 public:
  /// All allocations are added before the first is looked up.
  void add(const Allocation& allocation, bool is_constant = false);

  /// The allocation that holds the byte at `address`, or null.
  [[nodiscard]] const Region* find(std::uint64_t address) const;
  [[nodiscard]] const std::vector<Region>& regions() const { return live_; }

  /// Says where an access that is in no allocation lies: "12 bytes past the end of ...".
  [[nodiscard]] std::string describe(std::uint64_t address, std::uint64_t bytes) const;

  /// Call once all are added.
  void sort();

 private:
  std::vector<Region> live_;  ///< by address
  std::vector<Allocation> freed_;
};

}  // namespace smsp::exec::computing
