#include "arch/chip.hpp"

#include <algorithm>
#include <string>

#include "arch/memory.hpp"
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

PowerLimit read_power(Values& values) {
  const auto amount = [&](const std::string& key) { return values.number("power." + key, 0, Values::kMostCycles, 0); };
  return {.watts = amount("watts"),
          .bus_bit_milliwatts = amount("bus_bit_milliwatts"),
          .device_byte_picojoules = amount("device_byte_picojoules"),
          .idle_load = amount("idle_load"),
          .load_femtojoules = amount("load_femtojoules"),
          .floor_millivolts = values.number("power.floor_millivolts", 1, 10'000, 1000),
          .floor_mhz = amount("floor_mhz"),
          .millivolts_per_ghz = amount("millivolts_per_ghz")};
}

/// As few GPCs as hold the SMs, of sizes that are as even as whole TPCs allow.
std::vector<int> even_gpcs(int sms, int most_sms) {
  constexpr int kTpcSms = 2;
  std::vector<int> gpcs((sms + most_sms - 1) / most_sms);
  for (int dealt = 0; dealt < sms; dealt += kTpcSms)
    gpcs[dealt / kTpcSms % gpcs.size()] += std::min(kTpcSms, sms - dealt);
  std::erase(gpcs, 0);
  return gpcs;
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

Chip read_chip(Values& values, int sms, const MemorySystem& memory) {
  constexpr int kUsualGpcSms = 16;
  constexpr std::int64_t kSmallestSplitL2 = std::int64_t{32} << 20;
  Chip chip{.gpcs = values.numbers("chip.gpcs", 1, 4096),
            .left_over_turn_percent = values.number("chip.left_over_turn_percent", 1, 100, 100),
            .l2_halves = values.number("memory.l2.halves", 1, 2, memory.l2_bytes >= kSmallestSplitL2 ? 2 : 1),
            .l2_ways = values.number_or_h100s("memory.l2.ways", 1, 64),
            .l2_dirty_ways = values.number_or_h100s("memory.l2.dirty_ways", 1, 64),
            .l2_stray_percent = values.number("memory.l2.stray_percent", 0, 100, 0),
            .merge_window = values.number_or_h100s("memory.l2.merge_window", 0),
            .l2_slices = memory.l2_slices,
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
            .spread_in_l2_percent = values.number_or_h100s("chip.spread_in_l2_percent", 0, 100),
            .drift_alone = values.number_or_h100s("chip.drift.alone", 0, 1000),
            .drift_competing = values.number_or_h100s("chip.drift.competing", 0, 1000),
            .unknown_tile_sharers = values.number_or_h100s("chip.unknown_tile_sharers", 1, 4096),
            .reachable_percent = values.number_or_h100s("chip.reachable_percent", 1, 100),
            .scattered_write_percent = values.number("chip.scattered_write_percent", 100, 1000, 100),
            .scattered_write_bytes = values.number("chip.scattered_write_bytes", 1, 1 << 30, 1),
            .fixed_clock_mhz = values.number("fixed_clock_mhz", 0, 100'000, 0),
            .droop = read_droop(values),
            .power = read_power(values)};
  chip.droops = values.flag("chip.droop.enabled", false);
  const int gpc_sms = values.number("chip.gpc_sms", 1, 4096, kUsualGpcSms);
  if (chip.gpcs.empty() || values.is_later("chip.gpc_sms", "chip.gpcs")) chip.gpcs = even_gpcs(sms, gpc_sms);
  return chip;
}

}  // namespace smsp
