#include "study/diagnosis/less_traffic.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "support/ratio.hpp"

namespace smsp {
namespace {

using grid::InstructionBytes;
using grid::Traffic;

InstructionBytes bytes_of(const Traffic& traffic, std::span<const std::size_t> accesses) {
  InstructionBytes sum;
  for (const std::size_t index : accesses) {
    sum.past_l1 += traffic.bytes[index].past_l1;
    sum.from_device_memory += traffic.bytes[index].from_device_memory;
    sum.delivered_lines += traffic.bytes[index].delivered_lines;
  }
  return sum;
}

double share_within(double limit, double bytes) { return bytes > limit ? limit / bytes : 1; }

void take_away(double& bytes, double saved) { bytes = std::max(bytes - saved, 0.0); }

/// The launch's traffic, and that of each stretch of its grid.
template <class Change>
void for_each_part(Traffic& traffic, Change change) {
  change(traffic);
  std::ranges::for_each(traffic.stretches, change);
}

/// Sampled sectors of one instruction's requests to L2.
struct Novelty {
  double sent = 0;
  double first = 0;   ///< those that no earlier request of the launch has asked for
  double needed = 0;  ///< what device memory has to move for those, since it moves pairs
};

/// `used_sectors` are those that the launch has asked for so far, by line.
std::vector<Novelty> novelty_of(const grid::Requests& requests,
                                std::unordered_map<std::uint64_t, unsigned>& used_sectors) {
  std::vector<Novelty> novelties(requests.first.demand.size());
  for (const grid::Window* window : {&requests.first, &requests.steady}) {
    for (const auto& [access, instruction, lot] : window->requests) {
      unsigned& used = used_sectors[access.line];
      const unsigned first = access.sectors & ~used;
      used |= access.sectors;
      Novelty& novelty = novelties[instruction];
      novelty.sent += std::popcount(access.sectors);
      novelty.first += std::popcount(first);
      novelty.needed += std::popcount(grid::in_pairs(first));
    }
  }
  return novelties;
}

}  // namespace

void limit_loads(Traffic& traffic, std::span<const std::size_t> loads, double needed_bytes) {
  const InstructionBytes whole = bytes_of(traffic, loads);
  const double still_asked = share_within(needed_bytes, whole.past_l1);
  const double still_fetched = share_within(needed_bytes, whole.from_device_memory);
  for_each_part(traffic, [&](Traffic& part) {
    const auto [asked, fetched, lines] = bytes_of(part, loads);
    if (asked == 0) return;
    // A load that now finds in L1 what its neighbour has fetched will fetch lines of its own.
    const auto asked_by = [&](std::size_t index) { return part.bytes[index].past_l1; };
    L2Service service = part.by_instruction[std::ranges::max(loads, {}, asked_by)];
    service.miss_rate = static_cast<float>(std::min(ratio(still_fetched * fetched, still_asked * asked), 1.0));
    for (const std::size_t index : loads) {
      part.by_instruction[index] = service;
      part.bytes[index].past_l1 *= still_asked;
      part.bytes[index].delivered_lines =
          std::min(part.bytes[index].delivered_lines, part.bytes[index].past_l1 / exec::kLineBytes);
      part.bytes[index].from_device_memory *= still_fetched;
    }
    part.hot_line_requests *= 1 - ratio((1 - still_asked) * asked, std::max(part.delivered_bytes, asked));
    take_away(part.delivered_bytes, (1 - still_asked) * asked);
    const double unanswered = (1 - still_asked) * asked / std::max(service.sharers, 1.0F);
    take_away(part.answered_bytes, unanswered);
    take_away(part.l2_read_bytes, unanswered * (1 + service.far_rate));
    take_away(part.device_read_bytes, (1 - still_fetched) * fetched);
  });
}

void limit_stores(Traffic& traffic, std::span<const std::size_t> stores, double needed_bytes) {
  // Which store a write-back belongs to is not known, so each takes its share.
  const auto written_back_for = [](const Traffic& part, double stored) {
    return part.device_write_bytes * std::min(ratio(stored, part.stored_bytes), 1.0);
  };
  const double whole = bytes_of(traffic, stores).past_l1;
  const double still_stored = share_within(needed_bytes, whole);
  const double still_written = share_within(needed_bytes, written_back_for(traffic, whole));
  for_each_part(traffic, [&](Traffic& part) {
    const auto [stored, fetched, lines] = bytes_of(part, stores);
    if (stored == 0) return;
    take_away(part.device_write_bytes, (1 - still_written) * written_back_for(part, stored));
    take_away(part.stored_bytes, (1 - still_stored) * stored);
    take_away(part.device_read_bytes, fetched);
    part.write_backs_per_store = static_cast<float>(std::min(ratio(part.device_write_bytes, part.stored_bytes), 1.0));
    for (const std::size_t index : stores) {
      part.by_instruction[index].miss_rate = 0;
      part.bytes[index] = {still_stored * part.bytes[index].past_l1, 0};
    }
  });
}

std::vector<double> bytes_fetched_again(const grid::Grid& grid, const Traffic& traffic) {
  std::vector<double> again(traffic.bytes.size());
  std::unordered_map<std::uint64_t, unsigned> used_sectors;
  for (std::size_t stretch = 0; stretch < grid.requests.size(); ++stretch) {
    const Traffic& part = traffic.of_stretch(stretch);
    const std::vector<Novelty> novelties = novelty_of(grid.requests[stretch], used_sectors);
    for (std::size_t index = 0; index < again.size(); ++index) {
      const auto [sent, first, needed] = novelties[index];
      const double sent_bytes = part.bytes[index].past_l1 / std::max(part.by_instruction[index].sharers, 1.0F);
      const double beyond_need = part.bytes[index].from_device_memory - sent_bytes * ratio(needed, sent);
      again[index] += std::clamp(beyond_need, 0.0, sent_bytes * ratio(sent - first, sent));
    }
  }
  return again;
}

void keep_in_l2(Traffic& traffic, std::span<const double> bytes_by_instruction) {
  for (std::size_t index = 0; index < bytes_by_instruction.size(); ++index) {
    const double spared = std::min(ratio(bytes_by_instruction[index], traffic.bytes[index].from_device_memory), 1.0);
    for_each_part(traffic, [&](Traffic& part) {
      take_away(part.device_read_bytes, spared * part.bytes[index].from_device_memory);
      part.bytes[index].from_device_memory *= 1 - spared;
      part.by_instruction[index].miss_rate *= static_cast<float>(1 - spared);
    });
  }
}

}  // namespace smsp
