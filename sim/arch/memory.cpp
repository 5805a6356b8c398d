#include "arch/memory.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "arch/values.hpp"

namespace smsp {
namespace {

/// The values under one key of `memory`.
struct MemorySection {
  static constexpr int kMostEntries = 4096;
  static constexpr int kMostBytes = 1 << 26;

  Values& values;
  std::string name;

  [[nodiscard]] std::string path(const char* key) const { return "memory." + name + "." + key; }
  int cycles(const char* key, int least = 0) const { return values.number(path(key), least); }
  int entries(const char* key) const { return values.number(path(key), 1, kMostEntries); }
  int cycles_or(const char* key, int fallback) const {
    return values.number(path(key), 1, Values::kMostCycles, fallback);
  }
  int bytes_or(const char* key, int fallback) const { return values.number(path(key), 1, kMostBytes, fallback); }
  int or_h100s(const char* key, int most = Values::kMostCycles) const {
    return values.number_or_h100s(path(key), 1, most);
  }
  int bytes(const char* key) const { return values.number(path(key), 1, kMostBytes); }
  /// A number that a file gives either as it is, or as `other`, from which it is `convert`ed. The later one counts.
  template <typename Convert>
  int itself_or(const char* key, int least, const char* other, Convert convert,
                std::optional<int> fallback = {}) const {
    const int given = values.number(path(other), 1, kMostBytes, 0);
    if (given == 0) return values.number(path(key), least, kMostBytes, fallback);
    const int converted = static_cast<int>(std::lround(std::clamp<double>(convert(given), least, kMostBytes)));
    const int own = values.number(path(key), least, kMostBytes, converted);
    return values.is_later(path(other), path(key)) ? converted : own;
  }
};

LoadStorePath read_load_store(const MemorySection& section) {
  return {.queue = section.entries("queue"),
          .register_cycles = section.entries("register_cycles"),
          .wide_hold_tenths = section.values.number(section.path("wide_hold_tenths"), 0, 100, 0),
          .release = section.cycles("release", 1),
          .credits = section.entries("credits"),
          .credit_delay = section.cycles("credit_delay"),
          .interval = section.values.number(section.path("interval"), 1, 64, 1),
          .window = section.entries("window"),
          .global_window = section.entries("global_window"),
          .warp_interval = section.entries("warp_interval"),
          .result = section.cycles("result", 1),
          .global_result = section.cycles("global_result"),
          .commit = section.cycles("commit", 1),
          .commit_after = section.cycles("commit_after"),
          .thread_index = section.or_h100s("thread_index", 64),
          .fill_lines = section.or_h100s("fill_lines", 32),
          .matrix_interval = section.or_h100s("matrix_interval", 2)};
}

OuterMemorySystem read_outer(Values& values, int slices, int clock_mhz) {
  const MemorySection l2{values, "l2"};
  const MemorySection device{values, "device"};
  const MemorySection system{values, "system"};
  const auto of_all_slices = [&](double of_one) { return of_one * slices; };
  const auto from_hundredths = [&](double of_one) { return of_all_slices(of_one) / 100; };
  const auto beyond_l2 = [&](double nanoseconds) { return l2.cycles("latency") + nanoseconds * clock_mhz / 1000; };
  const int write_bytes = l2.itself_or("write_bytes", 1, "slice.write_bytes", of_all_slices);
  const int rated_per_mille = device.or_h100s("rated_per_mille", 2000);
  const auto per_cycle = [&](double gb_per_second) { return gb_per_second * 1e6 / rated_per_mille / clock_mhz; };
  return {.port_bytes = l2.bytes("port_bytes"),
          .l2_latency = l2.cycles("latency"),
          .l2_far = l2.values.number("memory.l2.far", 0, Values::kMostCycles, 0),
          .l2_atomic = l2.cycles("atomic"),
          .l2_read_bytes = l2.itself_or("read_bytes", 1, "slice.read_bytes", of_all_slices),
          .l2_gpc_bytes = l2.bytes_or("gpc_bytes", MemorySection::kMostBytes),
          .l2_write_bytes = write_bytes,
          .l2_update_bytes = l2.bytes_or("update_bytes", write_bytes),
          .l2_requests = l2.itself_or("requests", 1, "slice.request_hundredths", from_hundredths),
          .l2_write_requests = l2.or_h100s("write_requests", 64),
          .l2_home_lines = l2.or_h100s("home_lines"),
          .l2_burst = l2.cycles("burst"),
          .device_latency = device.itself_or("latency", 0, "beyond_l2_nanoseconds", beyond_l2),
          .device_spread = device.cycles("spread"),
          .device_refresh = device.values.number(device.path("refresh"), 0, Values::kMostCycles, 0),
          .device_refresh_percent = device.values.number(device.path("refresh_percent"), 0, 100, 0),
          .device_turnaround = device.values.number(device.path("turnaround"), 0, Values::kMostCycles, 0),
          .device_turnaround_percent = device.values.number(device.path("turnaround_percent"), 1, 100, 1),
          .device_loaded_percent = device.or_h100s("loaded_percent", 100),
          .device_loaded_turnaround_percent = values.number(device.path("loaded_turnaround_percent"), 100, 1000, 100),
          .device_bytes = device.itself_or("bytes", 1, "gb_per_second", per_cycle),
          .device_mebibytes = device.or_h100s("mebibytes", 1 << 24),
          .device_bus_bits = device.or_h100s("bus_bits", 1 << 16),
          .device_rated_per_mille = rated_per_mille,
          .device_write_percent = device.entries("write_percent"),
          .device_write_backlog = values.number(device.path("write_backlog"), 0, Values::kMostCycles, 0),
          .device_write_batch = device.entries("write_batch"),
          .device_channels = device.entries("channels"),
          .device_burst = values.number(device.path("burst"), 0, Values::kMostCycles, 0),
          .device_bank_lines = device.or_h100s("bank_lines"),
          .device_write_window = device.or_h100s("write_window"),
          .system_latency = system.cycles("latency"),
          .bulk_load_bytes = l2.bytes_or("bulk_load_bytes", l2.bytes("port_bytes")),
          .bulk_store_bytes = l2.bytes_or("bulk_store_bytes", l2.bytes("port_bytes")),
          .bulk_requests = l2.or_h100s("bulk_requests", 64)};
}

}  // namespace

MemorySystem read_memory_system(Values& values, int clock_mhz) {
  const MemorySection l1{values, "l1"};
  const MemorySection barrier{values, "barrier"};
  const MemorySection mbarrier{values, "mbarrier"};
  const MemorySection cluster{values, "cluster"};
  const MemorySection wgmma{values, "wgmma"};
  const MemorySection tcgen05{values, "tcgen05"};
  const std::int64_t l2_bytes = values.large("memory.l2.bytes", 0, std::int64_t{1} << 40);
  const auto how_many_fit = [&](double slice_bytes) { return static_cast<double>(l2_bytes) / slice_bytes; };
  const int slices = std::min(
      MemorySection{values, "l2"}.itself_or("slices", 1, "slice.bytes", how_many_fit, values.h100s("memory.l2.slices")),
      MemorySection::kMostEntries);
  return {.l2_bytes = l2_bytes,
          .l2_slices = slices,
          .load_store = read_load_store({values, "load_store"}),
          .l1 = {l1.bytes("bytes"), l1.entries("tags_per_cycle"), l1.entries("store_cycles"),
                 l1.entries("stores_in_flight"), l1.or_h100s("ways", 16), l1.or_h100s("candidates", 8),
                 values.number(l1.path("replay"), 0, 64, 0)},
          .outer = read_outer(values, slices, clock_mhz),
          .barrier = {barrier.cycles("interval"), barrier.cycles("latency", 1), barrier.cycles("fence", 1),
                      barrier.cycles_or("fence_interval", 1)},
          .mbarrier = {mbarrier.cycles("arrive_interval"), mbarrier.cycles("wait_interval"),
                       mbarrier.cycles("warp_interval"), mbarrier.cycles("latency", 1),
                       mbarrier.cycles("bulk_issue", 1), mbarrier.cycles("bulk_load")},
          .cluster = {cluster.or_h100s("barrier"), cluster.or_h100s("arrival"), cluster.or_h100s("latency"),
                      cluster.or_h100s("bytes", MemorySection::kMostBytes), cluster.cycles_or("cancel", 1)},
          .wgmma = {wgmma.entries("queue"), wgmma.cycles("arrive", 1), wgmma.cycles("latency", 1),
                    wgmma.cycles("register_latency", 1), wgmma.cycles("least_interval", 1), wgmma.cycles("drain"),
                    wgmma.or_h100s("column_lanes", 64), values.h100s("pipes.tensor.lanes")},
          .tcgen05 = {tcgen05.cycles_or("queue", 1), tcgen05.cycles_or("issue", 1), tcgen05.cycles_or("latency", 1),
                      tcgen05.cycles_or("pair", 1), tcgen05.cycles_or("least_interval", 1)}};
}

}  // namespace smsp
