#include "arch/chip.hpp"

#include <algorithm>
#include <string>

#include "arch/values.hpp"

namespace smsp {
namespace {

ClockDroop read_droop(Values& values) {
  const auto amount = [&](const std::string& key) {
    return values.number("chip.droop." + key, 0, Values::kMostCycles, 0);
  };
  const auto percent = [&](const std::string& key) { return values.number("chip.droop." + key, 0, 1000, 100); };
  return {.bf16_percent = percent("bf16_percent"),
          .tf32_percent = percent("tf32_percent"),
          .l2_byte_tenths = amount("l2_byte_tenths"),
          .device_byte_tenths = amount("device_byte_tenths"),
          .settled_from = amount("settled_from"),
          .gentle_from = amount("gentle_from"),
          .at_first_from = amount("at_first_from"),
          .at_first_percent = amount("at_first_percent"),
          .settling_microseconds = amount("settling_microseconds"),
          .shared_path_percent = values.number_or_h100s("chip.droop.shared_path_percent", 0, 100),
          .lowest_percent = values.number_or_h100s("chip.droop.lowest_percent", 1, 100),
          .first_guess_percent = values.number_or_h100s("chip.droop.first_guess_percent", 100, 1000),
          .launches_before_tenths = values.number_or_h100s("benchmark.launches_before_tenths", 0)};
}

}  // namespace

std::vector<int> Chip::gpcs_of_sm_groups(std::uint64_t cluster_size, int sms) const {
  constexpr std::uint64_t kTpcSms = 2;
  std::vector<int> room;
  for (const int size : gpcs) {
    room.push_back(static_cast<int>(std::min(size, sms) / cluster_size));
    sms -= std::min(size, sms);
  }
  room.push_back(cluster_size <= kTpcSms ? static_cast<int>(sms / cluster_size) : 0);

  // Single blocks fill one GPC after another, and clusters go to the GPCs in turn.
  std::vector<int> groups;
  while (std::ranges::max(room) > 0) {
    for (int gpc = 0; gpc < std::ssize(room); ++gpc) {
      const int taken = cluster_size == 1 ? room[gpc] : std::min(room[gpc], 1);
      groups.insert(groups.end(), taken, gpc);
      room[gpc] -= taken;
    }
  }
  return groups;
}

Chip read_chip(Values& values, int sms, std::int64_t l2_bytes) {
  constexpr int kUsualGpcSms = 16;
  constexpr std::int64_t kSmallestSplitL2 = std::int64_t{32} << 20;
  Chip chip{.gpcs = values.numbers("chip.gpcs", 1, 4096),
            .l2_halves = values.number("memory.l2.halves", 1, 2, l2_bytes >= kSmallestSplitL2 ? 2 : 1),
            .l2_ways = values.number_or_h100s("memory.l2.ways", 1, 64),
            .l2_dirty_ways = values.number_or_h100s("memory.l2.dirty_ways", 1, 64),
            .merge_window = values.number_or_h100s("memory.l2.merge_window", 0),
            .l2_slices = values.number_or_h100s("memory.l2.slices", 1, 4096),
            .slice_lines = values.number_or_h100s("memory.l2.slice_lines", 1, 4096),
            .update_cycles = values.number_or_h100s("memory.l2.update_cycles", 0),
            .update_float_tenths = values.number_or_h100s("memory.l2.update_float_tenths", 0),
            .update_integer_tenths = values.number_or_h100s("memory.l2.update_integer_tenths", 0),
            .update_miss_cycles = values.number_or_h100s("memory.l2.update_miss", 0),
            .handover_cycles = values.number_or_h100s("memory.l2.handover", 0),
            .shared_swap = {values.number_or_h100s("chip.shared_swap.alone", 0),
                            values.number_or_h100s("chip.shared_swap.crowded", 0),
                            values.number_or_h100s("chip.shared_swap.crowd", 1, 64)},
            .retry_hundredths = values.number_or_h100s("memory.l2.retry_hundredths", 0),
            .launch_nanoseconds = values.number_or_h100s("launch.nanoseconds", 0),
            .block_spread = values.number_or_h100s("chip.block_spread", 0, 1000),
            .drift_alone = values.number_or_h100s("chip.drift.alone", 0, 1000),
            .drift_competing = values.number_or_h100s("chip.drift.competing", 0, 1000),
            .unknown_tile_sharers = values.number_or_h100s("chip.unknown_tile_sharers", 1, 4096),
            .reachable_percent = values.number_or_h100s("chip.reachable_percent", 1, 100),
            .scattered_write_percent = values.number("chip.scattered_write_percent", 100, 1000, 100),
            .scattered_write_bytes = values.number("chip.scattered_write_bytes", 1, 1 << 30, 1),
            .fixed_clock_mhz = values.number("fixed_clock_mhz", 0, 100'000, 0),
            .droop = read_droop(values)};
  chip.droops = values.flag("chip.droop.enabled", false);
  if (chip.gpcs.empty()) chip.gpcs.assign((sms + kUsualGpcSms - 1) / kUsualGpcSms, kUsualGpcSms);
  return chip;
}

}  // namespace smsp
