// A launch on the whole GPU: its blocks surveyed and dealt, and its requests to L2 in order. It does not change once it
// is made, so the runs of a study share it.
#pragma once

#include <span>

#include "timing/chip/traffic.hpp"

namespace smsp::grid {

class Grid {
 public:
  /// With `every_block`, nothing is sampled but L2's lines. Throws InputError.
  Grid(std::shared_ptr<const CompiledKernel> kernel, const Launch& description, const Arch& arch, bool every_block);
  Grid(const Grid&) = delete;  // its schedule points into its survey
  Grid& operator=(const Grid&) = delete;

  [[nodiscard]] std::uint64_t clusters_at_once() const { return clusters_at_once_; }
  /// Of all its blocks.
  [[nodiscard]] Work total_work() const;
  /// The bytes of the instructions that the grid's kernel has.
  [[nodiscard]] std::uint64_t code_bytes() const;

  std::shared_ptr<const PreparedLaunch> launch;
  bool simulates_every_block;

 private:
  std::uint64_t clusters_at_once_;

 public:
  Survey survey;
  Schedule schedule;
  Requests requests;
};

/// What the launches before it have left for one launch.
struct Conditions {
  Traffic traffic;
  bool cold_code = false;
  bool follows_like_load = false;  ///< the launch before it has loaded the chip in the same way

  bool operator==(const Conditions&) const = default;
};

/// Work between launches whose code is not known.
struct Interlude {
  std::size_t launches_before = 0;
  std::span<const Buffer> buffers;
};

/// The launches run back to back, over and over: each finds what those before it left, and the first what the last
/// left. With `cold`, each starts with an empty L2 instead. The interludes are in order.
std::vector<Conditions> conditions_in_sequence(std::span<const Grid* const> launches, const Arch& arch, bool cold,
                                               std::span<const Interlude> interludes);

}  // namespace smsp::grid
