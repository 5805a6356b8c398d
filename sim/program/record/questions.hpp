// What the stand-in runtime asks of `smsp capture`, which has the architecture, the toolkit, the simulator and the
// device's memory. A question is {KIND: ...}. Its reply ends with an "answer", an "error" with a message, or a
// "refusal" with a cudaError_t, which may be "sticky". Before that come any number of these:
//   {"read": [ADDRESS, BYTES]}, to which the stand-in sends those bytes of its process;
//   {"write": [ADDRESS, BYTES]}, followed by the bytes;
//   {"print": TEXT} and {"print_error": TEXT}, from a kernel.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "arch/host.hpp"
#include "exec/compute/texture.hpp"
#include "program/record/queued.hpp"

namespace smsp {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostCosts, call, copy_call, event_call, graph_call, graph_branch, query, allocation,
                                   module_load, kernel_load, kib_of_code, stack_growth, round_trip, between_events,
                                   stream_gap, graph_gap, host_function, page_fault)

}  // namespace smsp

namespace smsp::exec {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Image, address, pitch, extent, levels, shape, kind, channel_bytes, channels)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Texture, image, is_surface, address_modes, filters, filters_levels,
                                   normalised_coordinates, normalised_values, srgb, border_bits, level_bias,
                                   least_level, most_level)

}  // namespace smsp::exec

namespace smsp::record {

/// The answer to "device".
struct DeviceFacts {
  std::string card;  ///< as --arch takes it, so that the capture is simulated on the GPU that the program saw
  std::string name;
  int capability = 0;  ///< 90 for sm_90
  int sms = 0;
  int clock_mhz = 0;
  int warps = 0;
  int blocks = 0;
  int threads_per_block = 0;
  int registers = 0;
  int shared_bytes = 0;
  int shared_reserved = 0;
  int cluster_size = 1;      ///< the most blocks in a cluster
  int single_to_double = 0;  ///< the ratio of their rates
  int bus_bits = 0;
  std::int64_t l2_bytes = 0;
  std::uint64_t memory_bytes = 0;
  double bytes_per_microsecond = 0;  ///< of device memory, by its clock and its bus
  HostCosts host;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceFacts, card, name, capability, sms, clock_mhz, warps, blocks,
                                   threads_per_block, registers, shared_bytes, shared_reserved, cluster_size,
                                   single_to_double, bus_bits, l2_bytes, memory_bytes, bytes_per_microsecond, host)

/// "occupancy", answered with how many blocks fit one SM, and how many clusters fit the GPU.
struct OccupancyQuestion {
  int threads = 0;
  int registers = 0;
  int shared_bytes = 0;
  int barriers = 0;
  int carveout_percent = -1;  ///< negative where the driver chooses
  int cluster_blocks = 0;     ///< 0 for a launch without clusters

  auto operator<=>(const OccupancyQuestion&) const = default;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OccupancyQuestion, threads, registers, shared_bytes, barriers, carveout_percent,
                                   cluster_blocks)

struct OccupancyAnswer {
  int blocks = 0;
  int clusters = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OccupancyAnswer, blocks, clusters)

/// Eight aligned bytes in a constant bank, which may hold a pointer: the bank and the offset. Offsets in bank 0 count
/// from the first parameter.
using Slot = std::pair<int, int>;
/// Stands for all of a bank, which an instruction reads at a computed offset.
inline constexpr int kAnyOffset = -1;

/// "copy" and "fill". A copy is answered with the MemoryKind of its target and of its source, each null for plain host
/// memory.
struct Rows {
  std::uint64_t to = 0;
  std::uint64_t from = 0;
  std::uint64_t width = 0;  ///< in bytes
  std::uint64_t height = 1;
  std::uint64_t to_pitch = 0;
  std::uint64_t from_pitch = 0;
  std::uint64_t depth = 1;
  std::uint64_t to_slice_pitch = 0;
  std::uint64_t from_slice_pitch = 0;
  std::uint32_t value = 0;  ///< of a fill
  std::uint32_t value_bytes = 1;

  [[nodiscard]] std::uint64_t bytes() const { return width * height * depth; }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Rows, to, from, width, height, to_pitch, from_pitch, depth, to_slice_pitch,
                                   from_slice_pitch, value, value_bytes)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Queued, id, work, entry, after, earliest, gap, is_programmatic, follows_slow_host,
                                   ranges)

// "move" is a copy that takes no time, by which memory changes its address.
// "allocate" has "bytes" and a "kind", and is answered with the address. "adopt" has "address" and "bytes".
// "release" has an address, and "reveal" that of a variable which the program has asked for. "heap" has a size, and
// "synchronise" has nothing.
// "texture" has an exec::Texture, and is answered with the object that "forget_texture" has.
// "shared_file" is answered with the path of the managed and pinned memory.
// "module" has the blob of a cubin, a fat binary or PTX. It is answered with a "number", the blob of the "cubin" that
// this GPU would run, and the "addresses" of its variables. "link" has pairs of a CUjitInputType and a blob, and is
// answered with a "cubin". Either may get the CUresult of a "failure" instead, and its "cause".
// "launch" has a "record" as the journal would, and its "module". It is answered with the record's "buffers",
// "contents", "constants" and "textures".
// "ends" has the ids of "operations", and the time "now". It is answered with their "ends", and with the ids of the
// "failures" that are new.
// Two get no reply. "queue" has what is "queued", and its "work" with the journal's keys if that is new. "events" says
// that the program has asked its events for a time.

}  // namespace smsp::record
