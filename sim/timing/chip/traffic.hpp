// Runs a launch's requests through L2, and gives the rates that the model needs and the bytes that a report shows.
#pragma once

#include "timing/chip/requests.hpp"
#include "timing/sm/base/job.hpp"

namespace smsp::grid {

/// What one instruction moves in the whole grid.
struct InstructionBytes {
  double past_l1 = 0;
  double from_device_memory = 0;
  double delivered_lines = 0;  ///< that its answers come in, however few of their sectors those have

  bool operator==(const InstructionBytes&) const = default;
};

struct Traffic {
  std::vector<L2Service> by_instruction;
  std::vector<InstructionBytes> bytes;  ///< by instruction
  float write_backs_per_store = 0;
  float write_backs_per_miss = 0;
  // For the whole GPU. As in Nsight Compute, a sector that passes both halves of L2 counts in each.
  double device_read_bytes = 0;
  double device_write_bytes = 0;
  double l2_read_bytes = 0;
  double l2_write_bytes = 0;
  double answered_bytes = 0;        ///< that L2 sends to the SMs
  double hot_line_requests = 0;     ///< for each line of the range that is read the most
  double delivered_bytes = 0;       ///< that they get: more, where several share an answer
  double stored_bytes = 0;          ///< that they send to L2
  double share_stored_in_part = 0;  ///< of those, in sectors that a store does not fill
  double requests_by_stored_byte = 0;
  std::vector<Traffic> stretches;  ///< the traffic of each stretch, if the grid has several

  [[nodiscard]] const Traffic& of_stretch(std::size_t index) const {
    return stretches.empty() ? *this : stretches[index];
  }
  /// For how long L2's slices are busy. They take reads and writes in turn, and a read from the far half twice.
  /// They keep their pace when the SMs' clock droops.
  [[nodiscard]] double microseconds_of_slices(const Arch& arch) const;
  /// For how long the way into a GPC would be busy if all answers went to that one.
  [[nodiscard]] double cycles_of_one_gpc(const Arch& arch) const;
  bool operator==(const Traffic&) const = default;
};

/// An array that lies elsewhere than in the launch that was surveyed. It reaches up to the next.
struct Move {
  std::uint64_t from = 0;
  std::uint64_t to = 0;
};

/// Leaves the cache as the launch would. The moves are in the order of their first addresses.
Traffic pass_through_l2(std::span<const Requests> stretches, L2Cache& l2, std::span<const Move> moves = {});

/// For work of which only the buffers are known. It is taken to use them once, side by side, so their ends stay.
/// It reads all but the one at the address `written`.
void pass_through_l2(std::span<const Buffer> buffers, std::optional<std::uint64_t> written, L2Cache& l2);

}  // namespace smsp::grid
