#include "program/device/targets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "support/log.hpp"

namespace smsp::device {
namespace {

constexpr int kTensorMapAlignment = 64;
constexpr std::uint64_t kEndOfHostAddresses = std::uint64_t{1} << 48;
constexpr std::size_t kMostTables = 1 << 16;

/// Calls `visit` with the offset and the allocation of whatever may be a pointer, aligned or not.
template <class Visit>
void for_each_pointer(std::span<const std::byte> bytes, Memory& memory, Visit visit) {
  const bool may_be_anywhere = memory.has_registered_memory();
  std::uint64_t value = 0;
  for (std::size_t offset = 0; offset + sizeof value <= bytes.size(); ++offset) {
    std::memcpy(&value, &bytes[offset], sizeof value);
    if (!is_assigned_address(value) && !(may_be_anywhere && value < kEndOfHostAddresses)) continue;
    if (Allocation* allocation = memory.near(value)) visit(offset, allocation);
  }
}

bool reads_through_parameter(const Access& access, const Reach& reach) {
  return !access.writes && !access.varies && !access.origins.empty() &&
         std::ranges::all_of(access.origins, [&](Origin origin) {
           return origin.loads == 0 && reach.roots[origin.root].kind == Root::Kind::word;
         });
}

}  // namespace

bool Tables::follow(const Allocation& table, bool may_compute, Allocations& into) {
  if (table.is_freed) return true;
  if (intersects(memory_.stale, table.range)) return false;
  if (table.is_host_visible() && queue_.is_busy_with(table.range, false)) {
    if (!may_compute) return false;
    queue_.settle();
  }
  std::optional<Digest> digest = table.contents ? table.contents->digest() : host_memory_.digest(table.range);
  if (table.contents && (!digest || !pointers_.contains(*digest))) {
    if (may_compute && !table.contents->is_computed() && !Queue::is_out_of_reach(*table.contents, kSpareEffort)) {
      log_line(fmt::format("computing the allocation at {:#x}, to find the pointers in it", table.address()));
      queue_.compute(*table.contents);
    }
    if (!table.contents->is_computed()) return false;
    digest = table.contents->digest();
  }
  if (!pointers_.contains(*digest)) {
    std::set<std::uint64_t> found;
    const auto search = [&](std::span<const std::byte> bytes) {
      for_each_pointer(bytes, memory_, [&](std::size_t, const Allocation* target) { found.insert(target->address()); });
    };
    if (!table.contents) search(host_memory_.view(table.range));
    for (const Contents::Piece& piece : table.contents ? table.contents->pieces() : std::vector<Contents::Piece>()) {
      if (piece.value->storage) search(piece.value->storage->bytes().subspan(piece.offset_in_value, piece.bytes));
      if (piece.offset == 0) continue;
      // A pointer may lie across two pieces.
      const std::uint64_t first = piece.offset - std::min<std::uint64_t>(piece.offset, kPointerBytes);
      const std::uint64_t end = std::min(piece.offset + kPointerBytes, table.contents->bytes());
      const std::string seam = table.contents->slice(first, end - first).text();
      search(std::as_bytes(std::span(seam)));
    }
    if (pointers_.size() >= kMostTables) pointers_.clear();
    pointers_[*digest].assign(found.begin(), found.end());
  }
  for (const std::uint64_t pointer : pointers_[*digest]) {
    if (Allocation* target = memory_.near(pointer)) into.insert(target);
  }
  return true;
}

Targets::Targets(const Call& call, Memory& memory, Tables& tables, std::uint64_t heap)
    : call_(call), reach_(call.kernel->reach), memory_(memory), tables_(tables), heap_(heap) {
  add_pointers(0, 0, *call.launch.arguments.front().content);
  for (const ConstantWrite& write : call.launch.constants) add_pointers(write.bank, write.offset, *write.content);
}

void Targets::add_pointers(int bank, int offset, std::string_view bytes) {
  for_each_pointer(std::as_bytes(std::span(bytes)), memory_, [&](std::size_t at, Allocation* allocation) {
    pointers_.push_back({bank, offset + static_cast<int>(at), allocation});
  });
}

Allocations Targets::of_root(const Root& root) const {
  Allocations found;
  if (root.kind == Root::Kind::heap || root.kind == Root::Kind::symbol) {
    const auto variable = call_.module->addresses.find(root.symbol);
    const std::uint64_t address = variable != call_.module->addresses.end() ? variable->second : 0;
    if (Allocation* allocation = memory_.find(root.kind == Root::Kind::heap ? heap_ : address))
      found.insert(allocation);
    return found;
  }
  for (const Pointer& pointer : pointers_) {
    const bool overlaps = root.offset + kWordBytes > pointer.offset && root.offset < pointer.offset + kPointerBytes;
    const bool starts_tensor_map = (call_.kernel->code->layout.parameters + pointer.offset) % kTensorMapAlignment == 0;
    const bool matches = root.kind == Root::Kind::bank || (root.kind == Root::Kind::word && overlaps) ||
                         (root.kind == Root::Kind::tensor_maps && starts_tensor_map);
    if (pointer.bank == root.bank && matches) found.insert(pointer.allocation);
  }
  return found;
}

Allocations Targets::direct() const {
  Allocations found;
  for (const Pointer& pointer : pointers_) found.insert(pointer.allocation);
  for (const Root& root : reach_.roots) {
    if (root.kind == Root::Kind::symbol || root.kind == Root::Kind::heap) found.merge(of_root(root));
  }
  return found;
}

Targets::Found Targets::find(const Origins& origins, bool may_compute) {
  Found found;
  for (const Origin origin : origins) {
    Allocations level = of_root(reach_.roots[origin.root]);
    if (origin.loads == 0) found.allocations.merge(level);
    for (Allocations searched; origin.loads > 0 && !level.empty();) {
      Allocations next;
      for (Allocation* table : level) {
        if (searched.insert(table).second) found.is_whole &= tables_.follow(*table, may_compute, next);
      }
      found.tables.merge(level);
      found.allocations.insert(next.begin(), next.end());
      level = origin.loads == Origin::kAnyDepth ? std::move(next) : Allocations();
    }
  }
  return found;
}

/// An address on the chip needs none. A kernel tests an optional pointer before it uses it, so a null one is no sign of
/// a fault either.
bool Targets::may_need_no_allocation(const Origins& origins) const {
  return std::ranges::any_of(origins, [&](Origin origin) {
    const Root& root = reach_.roots[origin.root];
    if (root.kind != Root::Kind::word) return root.kind == Root::Kind::on_chip || root.kind == Root::Kind::parameters;
    if (root.bank != 0) return false;
    const std::string_view parameters = *call_.launch.arguments.front().content;
    const std::string_view slot = parameters.substr(
        std::min<std::size_t>(root.offset / kPointerBytes * kPointerBytes, parameters.size()), kPointerBytes);
    return slot.size() == kPointerBytes && slot.find_first_not_of('\0') == std::string_view::npos;
  });
}

Targets::Uses Targets::uses(bool runs_soon, const std::function<bool()>& is_seen_to_stray) {
  Uses uses;
  bool reads_anywhere = reach_.reads_anywhere;
  bool writes_anywhere = reach_.writes_anywhere;
  const auto add = [&](const Allocations& allocations, bool writes, bool varies) {
    for (Allocation* allocation : allocations) {
      Use& use = uses.allocations[allocation];
      use = {use.writes || writes, use.varies || varies};
      uses.is_in_doubt |= allocation->is_freed;
    }
  };
  std::vector<std::pair<Allocations, bool>> tables_of_accesses;
  bool stores = false;
  for (const Access& access : reach_.accesses) {
    Found found = find(access.origins, runs_soon);
    const bool is_lost = found.is_whole && found.allocations.empty() && !may_need_no_allocation(access.origins);
    uses.is_in_doubt |= is_lost && (access.writes || call_.effort() <= kSpareEffort);
    // The parameter may be a number in a union with a pointer, as the seed of PyTorch's random numbers is.
    const bool is_number = is_lost && reads_through_parameter(access, reach_) && !is_seen_to_stray();
    if ((is_lost && !is_number) || !found.is_whole) (access.writes ? writes_anywhere : reads_anywhere) = true;
    add(found.allocations, access.writes, access.varies);
    tables_of_accesses.emplace_back(std::move(found.tables), access.writes);
    stores |= access.writes;
  }
  if (reach_.uses_heap) add(of_root({Root::Kind::heap}), true, true);
  // An object is a small number, which nothing tells from other data. So the launch may use any.
  if (call_.textures) {
    for (const auto& [object, texture] : *call_.textures) {
      Allocation* const texels = memory_.find(texture.image.address);
      if (texels != nullptr && !texels->is_freed) add({texels}, texture.is_surface && reach_.writes_surfaces, true);
    }
  }

  // The launch itself may put any pointer that it has into a table that it writes.
  const auto is_written = [&](Allocation* allocation) {
    const auto use = uses.allocations.find(allocation);
    return use != uses.allocations.end() && use->second.writes;
  };
  for (const auto& [tables, writes] : tables_of_accesses) {
    if (std::ranges::any_of(tables, is_written)) (writes ? writes_anywhere : reads_anywhere) = true;
  }
  const bool writes_something =
      std::ranges::any_of(uses.allocations, [](const auto& use) { return use.second.writes; });
  uses.is_in_doubt |= (stores || reach_.traps) && !writes_something && !writes_anywhere;

  uses.is_bounded = !reads_anywhere && !writes_anywhere;
  if (uses.is_bounded) return uses;
  Allocations all;
  for (auto& [address, allocation] : memory_.allocations()) {
    if (!allocation.is_hidden) all.insert(all.end(), &allocation);
  }
  add(all, writes_anywhere, true);
  return uses;
}

}  // namespace smsp::device
