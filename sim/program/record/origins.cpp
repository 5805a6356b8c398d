#include "program/record/origins.hpp"

#include "program/device/reach.hpp"

namespace smsp::record {

AddressOrigins trace_addresses(const CompiledKernel& kernel, const std::set<std::uint32_t>& instructions) {
  using Kind = device::Root::Kind;
  if (instructions.empty()) return {};
  device::Reach reach = device::reach_of(kernel);
  AddressOrigins addresses;
  for (const std::uint32_t instruction : instructions) {
    std::set<Slot> slots;
    for (const device::Origin origin : reach.addresses[static_cast<int>(instruction)]) {
      const device::Root& root = reach.roots[origin.root];
      if (origin.loads > 0) {
        addresses.emplace();
      } else if (root.kind == Kind::word) {
        slots.emplace(root.bank, root.offset / device::kPointerBytes * device::kPointerBytes);
      } else if (root.kind == Kind::bank || root.kind == Kind::tensor_maps) {
        slots.emplace(root.bank, kAnyOffset);
      } else {
        for (const auto& [slot, name] : reach.variables) {
          if (name == root.symbol) slots.insert(slot);
        }
      }
    }
    if (!slots.empty()) addresses.insert(slots);
  }
  return addresses;
}

}  // namespace smsp::record
