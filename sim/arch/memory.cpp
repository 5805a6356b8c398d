#include "arch/memory.hpp"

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
};

LoadStorePath read_load_store(const MemorySection& section) {
  return {.queue = section.entries("queue"),
          .register_cycles = section.entries("register_cycles"),
          .release = section.cycles("release", 1),
          .credits = section.entries("credits"),
          .credit_delay = section.cycles("credit_delay"),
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

OuterMemorySystem read_outer(const MemorySection& l2, const MemorySection& device, const MemorySection& system) {
  return {.port_bytes = l2.bytes("port_bytes"),
          .l2_latency = l2.cycles("latency"),
          .l2_far = l2.values.number("memory.l2.far", 0, Values::kMostCycles, 0),
          .l2_atomic = l2.cycles("atomic"),
          .l2_read_bytes = l2.bytes("read_bytes"),
          .l2_gpc_bytes = l2.bytes_or("gpc_bytes", MemorySection::kMostBytes),
          .l2_write_bytes = l2.bytes("write_bytes"),
          .l2_update_bytes = l2.bytes_or("update_bytes", l2.bytes("write_bytes")),
          .l2_requests = l2.bytes("requests"),
          .l2_write_requests = l2.or_h100s("write_requests", 64),
          .l2_home_lines = l2.or_h100s("home_lines"),
          .l2_burst = l2.cycles("burst"),
          .device_latency = device.cycles("latency"),
          .device_spread = device.cycles("spread"),
          .device_refresh = device.values.number(device.path("refresh"), 0, Values::kMostCycles, 0),
          .device_refresh_percent = device.values.number(device.path("refresh_percent"), 0, 100, 0),
          .device_turnaround = device.values.number(device.path("turnaround"), 0, Values::kMostCycles, 0),
          .device_turnaround_percent = device.values.number(device.path("turnaround_percent"), 1, 100, 1),
          .device_bytes = device.bytes("bytes"),
          .device_mebibytes = device.or_h100s("mebibytes", 1 << 24),
          .device_bus_bits = device.or_h100s("bus_bits", 1 << 16),
          .device_rated_per_mille = device.or_h100s("rated_per_mille", 2000),
          .device_write_percent = device.entries("write_percent"),
          .device_write_batch = device.entries("write_batch"),
          .device_channels = device.entries("channels"),
          .device_bank_lines = device.or_h100s("bank_lines"),
          .device_write_window = device.or_h100s("write_window"),
          .system_latency = system.cycles("latency"),
          .bulk_load_bytes = l2.bytes_or("bulk_load_bytes", l2.bytes("port_bytes")),
          .bulk_store_bytes = l2.bytes_or("bulk_store_bytes", l2.bytes("port_bytes")),
          .bulk_requests = l2.or_h100s("bulk_requests", 64)};
}

}  // namespace

MemorySystem read_memory_system(Values& values) {
  const MemorySection l1{values, "l1"};
  const MemorySection barrier{values, "barrier"};
  const MemorySection mbarrier{values, "mbarrier"};
  const MemorySection cluster{values, "cluster"};
  const MemorySection wgmma{values, "wgmma"};
  return {.l2_bytes = values.large("memory.l2.bytes", 0, std::int64_t{1} << 40),
          .load_store = read_load_store({values, "load_store"}),
          .l1 = {l1.bytes("bytes"), l1.entries("tags_per_cycle"), l1.entries("store_cycles"),
                 l1.entries("stores_in_flight"), l1.or_h100s("ways", 16), l1.or_h100s("candidates", 8)},
          .outer = read_outer({values, "l2"}, {values, "device"}, {values, "system"}),
          .barrier = {barrier.cycles("interval"), barrier.cycles("latency", 1), barrier.cycles("fence", 1),
                      barrier.cycles_or("fence_interval", 1)},
          .mbarrier = {mbarrier.cycles("arrive_interval"), mbarrier.cycles("wait_interval"),
                       mbarrier.cycles("warp_interval"), mbarrier.cycles("latency", 1),
                       mbarrier.cycles("bulk_issue", 1), mbarrier.cycles("bulk_load")},
          .cluster = {cluster.or_h100s("barrier"), cluster.or_h100s("arrival"), cluster.or_h100s("latency"),
                      cluster.or_h100s("bytes", MemorySection::kMostBytes)},
          .wgmma = {wgmma.entries("queue"), wgmma.cycles("arrive", 1), wgmma.cycles("latency", 1),
                    wgmma.cycles("register_latency", 1), wgmma.cycles("least_interval", 1), wgmma.cycles("drain"),
                    wgmma.or_h100s("column_lanes", 64), values.h100s("pipes.tensor.lanes")}};
}

}  // namespace smsp
