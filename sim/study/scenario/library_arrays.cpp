#include "study/scenario/library_arrays.hpp"

#include <algorithm>

namespace smsp {
namespace {

/// Further away, a pool has likely given the address to another tensor.
constexpr int kMostPlaces = 8;

std::optional<device::ArrayUse> nearest_use(const NeighboursUse& use_by, int direction, std::uint64_t address) {
  for (int places = 1; places <= kMostPlaces; ++places) {
    if (const auto use = use_by(direction * places, address)) return use;
  }
  return std::nullopt;
}

/// Each gets an equal part of `bytes`, and what a short one does not need goes to the others.
void share_out(double bytes, std::vector<Buffer>& buffers) {
  std::ranges::stable_sort(buffers, {}, &Buffer::bytes);
  auto sharers = static_cast<double>(buffers.size());
  for (Buffer& buffer : buffers) {
    buffer.bytes = static_cast<std::uint64_t>(std::clamp(bytes / sharers--, 0.0, static_cast<double>(*buffer.bytes)));
    bytes -= static_cast<double>(*buffer.bytes);
  }
  std::ranges::reverse(buffers);
}

}  // namespace

LibraryCall with_likely_arrays(LibraryCall call, const NeighboursUse& use_by, const std::set<std::uint64_t>& starts,
                               const Arch& arch) {
  if (!call.measured_microseconds) return call;
  std::vector<Buffer> unknown;
  std::vector<Buffer> inputs;
  std::vector<Buffer> results;
  // A call cannot bring in more than device memory moves in its time.
  double left = *call.measured_microseconds * arch.clock_mhz * arch.memory.outer.device_bytes;
  for (Buffer buffer : call.buffers) {
    const auto later = nearest_use(use_by, 1, buffer.address);
    const auto earlier = nearest_use(use_by, -1, buffer.address);
    const bool is_result = later && later->is_read && later->bytes;
    const bool is_input = earlier && earlier->is_written && earlier->bytes;
    if (is_result || is_input) {
      buffer.bytes = std::min(*buffer.bytes, is_result ? *later->bytes : *earlier->bytes);
      left -= static_cast<double>(*buffer.bytes);
    } else if (const auto next = starts.upper_bound(buffer.address); next != starts.end()) {
      buffer.bytes = std::min(*buffer.bytes, *next - buffer.address);
    }
    (is_result ? results : is_input ? inputs : unknown).push_back(buffer);
  }
  share_out(left, unknown);
  call.buffers = std::move(unknown);
  call.buffers.insert(call.buffers.end(), inputs.begin(), inputs.end());
  call.buffers.insert(call.buffers.end(), results.begin(), results.end());
  return call;
}

}  // namespace smsp
