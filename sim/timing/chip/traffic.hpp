// Runs a launch's requests through L2, and gives the rates that the model needs and the bytes that a report shows.
#pragma once

#include "timing/chip/requests.hpp"

namespace smsp::grid {

struct Traffic {
  std::vector<L2Service> by_instruction;
  float write_backs_per_store = 0;
  float write_backs_per_miss = 0;
  // For the whole GPU. As in Nsight Compute, a sector that passes both halves of L2 counts in each.
  double device_read_bytes = 0;
  double device_write_bytes = 0;
  double l2_read_bytes = 0;
  double l2_write_bytes = 0;
  double answered_bytes = 0;   ///< that L2 sends to the SMs
  double delivered_bytes = 0;  ///< that they get: more, where several share an answer
  double stored_bytes = 0;     ///< that they send to L2

  bool operator==(const Traffic&) const = default;
};

/// Leaves the cache as the launch would.
Traffic pass_through_l2(const Requests& requests, L2Cache& l2);

/// For work of which only the buffers are known. It is taken to read them once, side by side, so their ends stay.
void pass_through_l2(std::span<const Buffer> buffers, L2Cache& l2);

}  // namespace smsp::grid
