#include "exec/compute/memory/access.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "exec/compute/cluster.hpp"
#include "exec/launch/addresses.hpp"
#include "exec/values/lanewise.hpp"
#include "support/text.hpp"

namespace smsp::exec::computing {
namespace {

Space space_of(Space space, std::uint64_t address) {
  if (space != Space::generic) return space;
  const std::uint64_t region = region_of(address);
  return region == kSharedRegion ? Space::cluster : region == kLocalRegion ? Space::local : Space::global;
}

std::string deed_of(Use use, std::uint64_t bytes, std::uint64_t address) {
  return fmt::format("{} {} at {:#x}",
                     use == Use::read    ? "reads"
                     : use == Use::write ? "writes"
                                         : "updates",
                     counted(bytes, "byte"), address);
}

[[noreturn, gnu::noinline]] void fail_at(const Warp& warp, int lane, Space space, std::uint64_t address,
                                         std::uint64_t bytes, Use use, int alignment) {
  const bool is_global = space == Space::global;
  const std::string deed = deed_of(use, bytes, is_global ? address : address & kWindowMask);
  const std::string where = is_global               ? ", " + warp.launch().memory.describe(address, bytes)
                            : space == Space::local ? " of local memory"
                                                    : " of shared memory";
  if (address % alignment != 0) {
    warp.fail(Fault::misaligned_address, lane,
              fmt::format("{}{}; the address is no multiple of {}", deed, where, alignment));
  }
  std::string limit;
  if (space == Space::local) {
    limit = ", outside its stack";
  } else if (space == Space::cluster && rank_in(address) >= warp.block.cluster->blocks.size()) {
    limit = fmt::format(", in block {} of a cluster of {}", rank_in(address), warp.block.cluster->blocks.size());
  } else if (!is_global) {
    limit = fmt::format(", which ends at {:#x}", warp.block.shared.size());
  }
  warp.fail(Fault::illegal_address, lane, deed + where + limit);
}

/// Code updates a byte or a half with an atomic on its whole word, even at the end of an allocation.
bool ends_in_last_word(const Region& region, std::uint64_t address, std::uint64_t bytes, Use use) {
  return bytes == 4 && (use == Use::update || use == Use::reduce) &&
         reinterpret_cast<std::uintptr_t>(region.data) % 4 == 0 && address % 4 == 0;
}

const Region* find_region(Warp& warp, std::uint64_t address, std::uint64_t bytes, Use use) {
  Worker& worker = warp.worker;
  const Region*& latest = worker.latest_regions[warp.instruction()];
  if (!latest->holds(address, bytes)) [[unlikely]] {
    const Region* const found = worker.launch.memory.find(address);
    if (found == nullptr) return nullptr;
    if (!found->holds(address, bytes) && !ends_in_last_word(*found, address, bytes, use)) return nullptr;
    latest = found;
  }
  if (use != Use::read && latest->is_constant) return nullptr;
  worker.uses[latest->index].is_read |= use != Use::write;
  worker.uses[latest->index].is_written |= use != Use::read;
  // An atomic counts only if it changes the value, which its own operation knows.
  worker.changes += use == Use::write || use == Use::reduce ? 1 : 0;
  return latest;
}

std::byte* find_shared(Warp& warp, Space space, Word address, std::uint64_t bytes) {
  std::vector<Block>& blocks = warp.block.cluster->blocks;
  if (space == Space::cluster && rank_in(address) >= blocks.size()) return nullptr;
  std::vector<std::byte>& shared = space == Space::cluster ? blocks[rank_in(address)].shared : warp.block.shared;
  const Word offset = address & kWindowMask;
  return offset + bytes <= shared.size() ? shared.data() + offset : nullptr;
}

bool reach_local(Warp& warp, Word address, std::uint64_t bytes) {
  if (address + bytes > kStackTop || address < kStackTop - kMostStackBytes) return false;
  warp.local.reach(address);
  return true;
}

[[gnu::noinline]] void log_lanes(Warp& warp, const Region& region, const Access& access, const Span& span) {
  std::byte* begin = span.at(first_lane(span.lanes));
  std::byte* end = begin;
  for_each_lane(span.lanes, [&](int lane) {
    if (span.at(lane) < begin || span.at(lane) > end) {
      warp.worker.log->note(region, access.use, begin, end - begin, warp.instruction());
      begin = end = span.at(lane);
    }
    end = std::max(end, span.at(lane) + access.bytes);
  });
  warp.worker.log->note(region, access.use, begin, end - begin, warp.instruction());
}

/// The lanes' addresses as `lowest` plus the span's offsets.
struct Extent {
  std::uint64_t lowest = 0;
  std::uint64_t bytes = 0;
  Word bits = 0;  ///< that are set in any address
};

/// Addresses are compared by their distance from the first lane's, which has a sign in 32 bits.
Extent extent_of(Registers& registers, const Access& access, LaneMask lanes, Span& span) {
  const Address& address = access.address;
  const int first = first_lane(lanes);
  const auto bytes = static_cast<Word>(access.bytes);
  const Word* __restrict const low = registers.row_of(address.base[0].slot).data();
  const Word* __restrict const high = registers.row_of(address.base[1].slot).data();
  const Word origin = low[first];
  const Word upper = high[first];
  const int shift = address.shift;
  const std::uint64_t start =
      (join(origin, upper) << shift) + address.offset +
      join(registers.row_of(address.uniform[0].slot)[0], registers.row_of(address.uniform[1].slot)[0]);
  const bool is_wide = access.space == Space::generic || access.space == Space::global;
  const auto wraps = [&](std::int64_t distance) { return is_wide && high_word(origin + distance) != 0; };

  Word irregular = 0;
  for (Word lane = 0; lane < kWarpLanes; ++lane) {
    span.offsets[lane] = (low[lane] - origin) << shift;
    irregular |= (span.offsets[lane] ^ lane * bytes) | (high[lane] ^ upper);
  }
  span.lanes = lanes;
  if (irregular == 0 && lanes == kAllLanes && !wraps(bytes * (kWarpLanes - 1))) {
    span.pattern = Span::Pattern::consecutive;
    return {start, std::uint64_t{bytes} * kWarpLanes, low_word(start)};
  }
  std::int32_t least = 0;
  std::int32_t most = 0;
  Word bits = low_word(start);
  alignas(64) LaneWords counts;
  for (int lane = 0; lane < kWarpLanes; ++lane) {
    counts[lane] = all_or_none((lanes & kLaneBit[lane]) != 0);
    const Word offset = span.offsets[lane] & counts[lane];
    least = std::min(least, as_signed(offset));
    most = std::max(most, as_signed(offset));
    bits |= offset | (all_or_none(high[lane] != upper) & counts[lane]);
  }
  for (int lane = 0; lane < kWarpLanes; ++lane) span.offsets[lane] = (span.offsets[lane] - least) & counts[lane];
  span.pattern = least == most ? Span::Pattern::same : Span::Pattern::scattered;
  // A distance is not the true one if the high words differ, so then no memory is made to hold the extent.
  const bool is_true = bits != ~Word{0} && !wraps(least) && !wraps(most);
  return {start + least,
          is_true || lanes == kLaneBit[first] ? static_cast<std::uint64_t>(std::int64_t{most} - least + bytes)
                                              : UINT64_MAX / 2,
          bits};
}

/// Returns false if any lane is out of bounds or misaligned.
bool place_span(Warp& warp, const Access& access, const Extent& extent, Span& span) {
  if ((extent.bits & (access.bytes - 1)) != 0) return false;
  span.space = space_of(access.space, extent.lowest);
  if (span.space == Space::global) {
    const Region* const region = find_region(warp, extent.lowest, extent.bytes, access.use);
    if (region == nullptr) return false;
    span.base = region->data + (extent.lowest - region->address);
    if (warp.worker.log == nullptr || !warp.worker.log->wants(*region, access.use)) return true;
    if (span.pattern == Span::Pattern::scattered && access.use != Use::reduce) {
      log_lanes(warp, *region, access, span);
    } else {
      warp.worker.log->note(*region, access.use, span.base, extent.bytes, warp.instruction());
    }
    return true;
  }
  if (span.space == Space::local) {
    const Word lowest = low_word(extent.lowest) & kWindowMask;
    if (!reach_local(warp, lowest, extent.bytes)) return false;
    for (Word lane = 0; lane < kWarpLanes; ++lane) span.offsets[lane] += warp.local.offset_of(lowest, lane);
    span.base = warp.local.bytes().data();
    span.pattern = Span::Pattern::scattered;
    return true;
  }
  span.base = find_shared(warp, span.space, low_word(extent.lowest), extent.bytes);
  if (std::cmp_equal(rank_in(extent.lowest), warp.block.rank)) span.space = Space::shared;
  return span.base != nullptr;
}

void try_span(Warp& warp, const Access& access, LaneMask lanes, Span& span) {
  if (!place_span(warp, access, extent_of(warp.registers, access, lanes, span), span)) span.lanes = 0;
}

}  // namespace

Access decode_access(Decoder& d, Space space, int bytes, Use use) {
  return {space, d.address(space == Space::global || space == Space::generic), bytes, use};
}

Access decode_access(Decoder& d, int bytes, Use use) {
  switch (d.instruction.traits().space) {
    case AddressSpace::global: return decode_access(d, Space::global, bytes, use);
    case AddressSpace::shared: return decode_access(d, Space::shared, bytes, use);
    case AddressSpace::local: return decode_access(d, Space::local, bytes, use);
    default: return decode_access(d, Space::generic, bytes, use);
  }
}

void find_span(Warp& warp, const Access& access, LaneMask lanes, Span& span) {
  const int lane = first_lane(lanes);
  for (const LaneMask tried : {lanes, kLaneBit[lane]}) {
    in_widest_vectors<try_span, Warp&, const Access&, LaneMask, Span&>(warp, access, tried, span);
    if (span.lanes != 0) return;
  }
  const std::uint64_t address = address_in_lane(access.address, warp.registers, lane);
  fail_at(warp, lane, space_of(access.space, address), address, access.bytes, access.use, access.bytes);
}

std::byte* find_bytes(Warp& warp, int lane, Space space, std::uint64_t address, std::uint64_t bytes, Use use,
                      int alignment) {
  space = space_of(space, address);
  std::byte* found = nullptr;
  if ((address & (alignment - 1)) != 0) fail_at(warp, lane, space, address, bytes, use, alignment);
  if (space == Space::local) {
    const Word offset = low_word(address) & kWindowMask;
    if (reach_local(warp, offset, bytes)) found = warp.local.bytes().data() + warp.local.offset_of(offset, lane);
  } else if (space != Space::global) {
    found = find_shared(warp, space, low_word(address), bytes);
  } else if (const Region* const region = find_region(warp, address, bytes, use)) {
    found = region->data + (address - region->address);
    if (warp.worker.log != nullptr && warp.worker.log->wants(*region, use)) {
      warp.worker.log->note(*region, use, found, bytes, warp.instruction());
    }
  }
  if (found == nullptr) fail_at(warp, lane, space, address, bytes, use, alignment);
  return found;
}

}  // namespace smsp::exec::computing
