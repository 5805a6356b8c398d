// Gives the buffers of a launch that is to be computed their addresses on the device.
#pragma once

#include <list>
#include <map>
#include <span>
#include <vector>

#include "exec/compute/device.hpp"
#include "smsp/argument.hpp"

namespace smsp {

/// Buffers that overlap in the caller's memory become one allocation. Everything here throws InputError.
class Placement {
 public:
  explicit Placement(std::span<const arg::Value> values);

  /// The same values, in which each pointer and each tensor map has become its bytes.
  [[nodiscard]] const std::vector<arg::Value>& values() const { return values_; }
  [[nodiscard]] const std::vector<exec::Allocation>& allocations() const { return allocations_; }

  /// Refuses a launch that has written one of these allocations, if that is read-only.
  void check_writes(std::span<const std::uint64_t> written) const;

 private:
  struct Use {
    const arg::Buffer* buffer = nullptr;
    std::size_t argument = 0;  ///< from 1
  };

  void place_own(const Use& use);
  void place_overlapping(std::span<const Use> uses, std::span<std::byte> all);
  std::uint64_t add_allocation(std::span<std::byte> memory, std::size_t argument, std::uint64_t misalignment = 0);
  [[nodiscard]] std::uint64_t address_of(const arg::Pointer& pointer) const;

  std::vector<arg::Value> values_;
  std::vector<exec::Allocation> allocations_;
  std::map<const arg::Buffer*, std::uint64_t> addresses_;
  std::map<std::uint64_t, std::size_t> read_only_;  ///< the first argument that leads there, by the address
  std::list<std::vector<std::byte>> own_memory_;
};

}  // namespace smsp
