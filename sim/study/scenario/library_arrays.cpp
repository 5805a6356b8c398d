#include "study/scenario/library_arrays.hpp"

#include <algorithm>

namespace smsp {
namespace {

/// Further away, a pool has likely given the address to another tensor.
constexpr int kMostPlaces = 8;

struct NearestUse : device::ArrayUse {
  int places = kMostPlaces + 1;
};

NearestUse nearest_use(const NeighboursUse& use_by, int direction, std::uint64_t address) {
  for (int places = 1; places <= kMostPlaces; ++places) {
    if (const auto use = use_by(direction * places, address)) return {*use, places};
  }
  return {};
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
  std::vector<Buffer> known;
  std::optional<std::pair<int, std::uint64_t>> soonest_read;  // after how many places, and its address
  // A call cannot bring in more than device memory moves in its time.
  double left = *call.measured_microseconds * arch.clock_mhz * arch.memory.outer.device_bytes;
  for (Buffer buffer : call.buffers) {
    const NearestUse later = nearest_use(use_by, 1, buffer.address);
    const NearestUse earlier = nearest_use(use_by, -1, buffer.address);
    const bool is_read_later = later.is_read && later.bytes;
    const bool is_input = earlier.is_written && earlier.bytes;
    if (is_read_later || is_input) {
      buffer.bytes = std::min(*buffer.bytes, is_read_later ? *later.bytes : *earlier.bytes);
      left -= static_cast<double>(*buffer.bytes);
    } else if (const auto next = starts.upper_bound(buffer.address); next != starts.end()) {
      buffer.bytes = std::min(*buffer.bytes, *next - buffer.address);
    }
    if (is_read_later && (!soonest_read || later.places < soonest_read->first))
      soonest_read = {later.places, buffer.address};
    (is_read_later || is_input ? known : unknown).push_back(buffer);
  }
  share_out(left, unknown);
  call.buffers = std::move(unknown);
  call.buffers.insert(call.buffers.end(), known.begin(), known.end());
  if (soonest_read) call.result = soonest_read->second;
  return call;
}

}  // namespace smsp
