#include "program/device/likely.hpp"

#include <algorithm>
#include <cstring>

namespace smsp::device {
namespace {

/// Whether the code lets the pointer at that offset of the parameters lead to a store.
bool may_be_stored_through(const Reach& reach, int offset) {
  const auto is_from_there = [&](Origin origin) {
    const Root& root = reach.roots[origin.root];
    if (root.kind != Root::Kind::word) return root.kind == Root::Kind::bank || root.kind == Root::Kind::tensor_maps;
    return root.bank == 0 && root.offset / kPointerBytes == offset / kPointerBytes;
  };
  return reach.writes_anywhere || std::ranges::any_of(reach.accesses, [&](const Access& access) {
           return access.writes && (access.origins.empty() || std::ranges::any_of(access.origins, is_from_there));
         });
}

/// Null unless the value waits for a launch that may turn out to write less of it.
const Region* broad_region_of(const Value& value) {
  if (!value.producer || value.producer->is_narrowed) return nullptr;
  const std::vector<Region>& regions = value.producer->regions;
  const auto found = std::ranges::find(regions, &value,
                                       [](const Region& region) -> const Value* { return region.after.lock().get(); });
  return found != regions.end() ? &*found : nullptr;
}

}  // namespace

const LikelyArrays::Arrays& LikelyArrays::arrays_of(const Call& call) {
  constexpr std::size_t kMostLooks = 1 << 14;
  if (const auto known = by_call_.find(call.digest); known != by_call_.end()) return known->second;
  if (by_call_.size() >= kMostLooks) by_call_.clear();
  if (by_kind_.size() >= kMostLooks) by_kind_.clear();

  const LaunchKind kind = host_.kind_of(call);
  const auto [seen, is_new] = by_kind_.try_emplace(kind.name);
  if (is_new) seen->second = uses_of_arrays(call, kind.pointers, arch_);
  Arrays& arrays = by_call_[call.digest];
  // Blocks that were not looked at may use any of the pointers.
  const std::string& parameters = *call.launch.arguments.front().content;
  std::uint64_t value = 0;
  for (std::size_t offset = 0; offset + sizeof value <= parameters.size(); offset += sizeof value) {
    std::memcpy(&value, &parameters[offset], sizeof value);
    if (is_assigned_address(value))
      arrays[value].is_written |= may_be_stored_through(call.kernel->reach, static_cast<int>(offset));
  }
  for (std::size_t index = 0; index < kind.pointers.size(); ++index) {
    if (seen->second[index].bytes) arrays[kind.pointers[index]] = seen->second[index];
  }
  return arrays;
}

Ranges LikelyArrays::used_by(const Call& call, const Range& region, bool to_write) {
  const Arrays& arrays = arrays_of(call);
  const auto first = arrays.lower_bound(region.lower());
  const auto end = arrays.lower_bound(region.upper());
  // A launch with assertions may count as using all memory only because nobody has searched its arrays for pointers.
  if (first == end) return call.kernel->reach.prints && to_write ? Ranges() : Ranges(region);
  const auto scatters = [&](const Access& access) { return access.varies && access.writes == to_write; };
  const bool is_regular = std::ranges::none_of(call.kernel->reach.accesses, scatters);

  Ranges used;
  for (auto each = first; each != end; ++each) {
    const auto& [start, array] = *each;
    if (!(to_write ? array.is_written : array.is_read)) continue;
    const std::uint64_t next = std::next(each) != end ? std::next(each)->first : region.upper();
    used += Range(start, is_regular && array.bytes ? std::min(start + *array.bytes, region.upper()) : next);
  }
  return used;
}

Contents LikelyArrays::contents_of(const Allocation& allocation, const Range& part) {
  constexpr std::size_t kMostAnswers = 64;
  Contents contents = allocation.contents_of(part);
  const std::vector<Contents::Piece> latest = contents.pieces();
  const bool is_of_one_launch = latest.size() == 1 && broad_region_of(*latest.front().value) != nullptr;
  const std::uint64_t after = is_of_one_launch ? latest.front().value->producer->order : 0;
  const auto earlier = answers_.find(part.lower());
  for (std::vector<Range> open = {range_of(0, contents.bytes())}; !open.empty();) {
    const Range offsets = open.back();
    open.pop_back();
    const Contents slice = contents.slice(offsets.lower(), bytes_in(offsets));
    for (const Contents::Piece& piece : slice.pieces()) {
      const Region* region = broad_region_of(*piece.value);
      if (region == nullptr) continue;
      // A copy may have moved the piece away from where the launch writes it.
      const Range source = range_of(region->range.lower() + piece.offset_in_value, piece.bytes);
      if (earlier != answers_.end() && earlier->second.after == piece.value->producer->order &&
          contains(earlier->second.part, source)) {
        contents.assign(offsets.lower() + piece.offset,
                        earlier->second.contents.slice(source.lower() - part.lower(), piece.bytes));
        continue;
      }
      const Ranges written = used_by(*piece.value->producer->call, region->range, true);
      for (const Range& kept : Ranges(source) - written) {
        const std::uint64_t offset = offsets.lower() + piece.offset + (kept.lower() - source.lower());
        contents.assign(offset, region->before->slice(kept.lower() - region->range.lower(), bytes_in(kept)));
        open.push_back(range_of(offset, bytes_in(kept)));
      }
    }
  }
  if (answers_.size() >= kMostAnswers) answers_.clear();
  if (is_of_one_launch) answers_.insert_or_assign(part.lower(), Answer{after, part, contents});
  return contents;
}

}  // namespace smsp::device
