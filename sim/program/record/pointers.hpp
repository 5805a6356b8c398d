// From the places where a launch's addresses come from to the pointers that are there.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "program/record/questions.hpp"

namespace smsp::record {

/// For each of some accesses, the slots that its address may come from. An empty set stands for a loaded pointer.
using AddressOrigins = std::set<std::set<Slot>>;

/// Whether an address with these origins may come from that slot of the parameters.
inline bool may_come_from(const std::set<Slot>& origins, Slot parameter) {
  return origins.contains(parameter) || origins.contains({0, kAnyOffset});
}

/// The answer to "steering", which has a launch as the journal would. It is about the loads that may feed a branch or
/// an address.
struct Steering {
  AddressOrigins origins;
  bool has_indices = false;               ///< an address or a trip count follows from them, and not only a branch
  std::map<Slot, std::string> variables;  ///< the names of the __device__ variables whose addresses are in those slots

  [[nodiscard]] bool follows_loaded_pointers() const { return origins.contains({}); }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Steering, origins, has_indices, variables)

/// The answer to "extents", which also has a launch. For the pointers among its parameters where a look shows it: how
/// many bytes from there on it reads at most.
using Extents = std::map<std::uint64_t, std::uint64_t>;

/// Adds the aligned 8-byte values of `bytes`, which lie from `first` on, if `is_pointer` accepts them.
template <class IsPointer>
void add_pointers(Slot first, std::string_view bytes, IsPointer is_pointer, std::map<Slot, std::uint64_t>& pointers) {
  std::uint64_t value = 0;
  for (std::size_t at = 0; at + sizeof value <= bytes.size(); at += sizeof value) {
    std::memcpy(&value, bytes.data() + at, sizeof value);
    if (is_pointer(value)) pointers[{first.first, first.second + static_cast<int>(at)}] = value;
  }
}

}  // namespace smsp::record
