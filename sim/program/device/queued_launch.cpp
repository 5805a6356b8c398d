#include "program/device/queued_launch.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <utility>

#include "exec/launch/access.hpp"

namespace smsp::device {
namespace {

/// Each part burdens all later launches, and a tile has one for each row. So only the widest gaps stay.
Ranges with_few_gaps(Ranges parts) {
  constexpr std::size_t kMostGaps = 16;
  if (parts.iterative_size() <= kMostGaps) return parts;
  const Ranges between = Ranges(boost::icl::hull(parts)) - parts;
  std::vector<Range> gaps(between.begin(), between.end());
  std::ranges::stable_sort(gaps, std::greater<>(), [](const Range& gap) { return bytes_in(gap); });
  for (const Range& gap : std::span(gaps).subspan(kMostGaps)) parts += gap;
  return parts;
}

/// The whole region if little of it would be left out, since a whole one can be computed in place. That is not worth
/// waiting for the launch that writes the rest.
Ranges parts_worth_cutting(const Ranges& touched, const Region& whole) {
  constexpr std::uint64_t kLeastShareLeftOut = 16;
  const Ranges parts = with_few_gaps(touched & whole.range);
  const Ranges left_out = Ranges(whole.range) - parts;
  const auto is_at_hand = [&](const Range& rest) {
    return whole.before->slice(rest.lower() - whole.range.lower(), bytes_in(rest)).is_computed();
  };
  const bool is_little = boost::icl::length(left_out) < bytes_in(whole.range) / kLeastShareLeftOut;
  return is_little && std::ranges::all_of(left_out, is_at_hand) ? Ranges(whole.range) : parts;
}

/// What the launch needs of `whole` in that part.
std::shared_ptr<Contents> needed_of(const Region& whole, const Range& part, const Ranges& unread) {
  const Ranges dropped = unread & part;
  if (part == whole.range && dropped.empty()) return whole.before;
  auto needed = std::make_shared<Contents>(whole.before->slice(part.lower() - whole.range.lower(), bytes_in(part)));
  for (const Range& range : dropped)
    needed->assign(range.lower() - part.lower(), Contents::filled(bytes_in(range), {}));
  return needed;
}

}  // namespace

std::shared_ptr<Value> QueuedLaunch::promise(Region& region) {
  auto value = std::make_shared<Value>();
  value->bytes = bytes_in(region.range);
  value->producer = shared_from_this();
  region.after = value;
  return value;
}

void QueuedLaunch::narrow(const Footprint& footprint) {
  const Ranges touched = footprint.may_read + footprint.may_write;
  // Whatever it touches beyond its regions is a fault, whose message should name whole allocations.
  Ranges outside = touched;
  for (const Region& region : regions) {
    const std::uint64_t sectors = (region.range.upper() + exec::kSectorBytes - 1) / exec::kSectorBytes;
    if (!region.is_freed) outside -= Range(region.range.lower(), sectors * exec::kSectorBytes);
  }
  if (!outside.empty()) return;

  const std::shared_ptr<QueuedLaunch> alive = shared_from_this();
  const Ranges unread = footprint.overwritten - footprint.may_read;
  for (Region& whole : std::exchange(regions, {})) {
    if (!whole.before || whole.varies) {
      regions.push_back(std::move(whole));
      continue;
    }
    const auto result = std::make_shared<Contents>(*whole.before);
    for (const Range& part : parts_worth_cutting(touched, whole)) {
      Region& region =
          regions.emplace_back(Region{.range = part,
                                      .name = whole.name,
                                      .may_write = whole.may_write && intersects(footprint.may_write, part),
                                      .before = needed_of(whole, part, unread)});
      if (region.may_write) result->assign(part.lower() - whole.range.lower(), Contents(promise(region)));
    }
    if (const std::shared_ptr<Value> promised = whole.after.lock(); promised && promised->producer) {
      promised->producer.reset();
      promised->parts = result;
    }
  }
}

}  // namespace smsp::device
