// A launch on the whole GPU: its blocks surveyed and dealt, and its requests to L2 in order. It does not change once it
// is made, so the runs of a study share it.
#pragma once

#include <span>

#include "timing/chip/samples.hpp"
#include "timing/chip/traffic.hpp"

namespace smsp::grid {

class Grid {
 public:
  /// With `every_block`, nothing is sampled but L2's lines. Throws InputError.
  Grid(std::shared_ptr<const CompiledKernel> kernel, const Launch& description, const Arch& arch, bool every_block);
  Grid(const Grid&) = delete;  // its schedule points into its survey
  Grid& operator=(const Grid&) = delete;

  /// The bytes of the instructions that the grid's kernel has.
  [[nodiscard]] std::uint64_t code_bytes() const;
  /// Whether it runs an instruction that lowers the ceiling of the clock.
  [[nodiscard]] bool lowers_clock() const {
    return launch->kernel().lowers_clock && total_work.tensor_instructions > 0;
  }

  std::shared_ptr<const PreparedLaunch> launch;
  bool simulates_every_block;
  std::uint64_t clusters_at_once;
  Survey survey;
  Work total_work;
  Schedule schedule;
  std::vector<Requests> requests;  ///< by stretch
  std::vector<ClusterRun> runs;    ///< what the chip's simulation deals. Their classes are indices of `samples`
  std::vector<PaceSample> samples;

 private:
  void sample_every_block();
};

/// What the launches before it have left for one launch.
struct Conditions {
  Traffic traffic;
  bool cold_code = false;
  bool follows_like_load = false;  ///< the launch before it has loaded the chip in the same way

  bool operator==(const Conditions&) const = default;
};

/// Runs the launch through L2 as it stands. `before` is the launch that it follows, if any.
Conditions next_conditions(const Grid& grid, const Grid* before, bool cold_code, L2Cache& l2, const Arch& arch);

/// Work between launches whose code is not known.
struct Interlude {
  std::size_t launches_before = 0;
  std::span<const Buffer> buffers;
  L2Cache::Use use = L2Cache::Use::read;
};

/// The launches run back to back, over and over: each finds what those before it left, and the first what the last
/// left. With `cold`, each starts with an empty L2 instead. The interludes are in order.
std::vector<Conditions> conditions_in_sequence(std::span<const Grid* const> launches, const Arch& arch, bool cold,
                                               std::span<const Interlude> interludes);

}  // namespace smsp::grid
