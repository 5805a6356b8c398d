// What a cluster costs the chip's simulation. Its rough cost follows from its counted work, and the pace of its class,
// which the cycle model has measured, corrects that.
#pragma once

#include <span>

#include "timing/chip/survey.hpp"

namespace smsp::grid {

struct Traffic;

/// In cycles. A block is held up by its own longest chain of waits, or by the units that it shares with its neighbours.
struct RoughCost {
  double serial = 0;
  double busy = 0;    ///< of the busiest unit within the SM
  double memory = 0;  ///< of the SM's share of L2, if nothing hits in L1
};

RoughCost rough_cost_of(const ClusterRun& run, int cluster_size, const Arch& arch);

/// The factors on a class's rough cost.
struct Pace {
  double serial = 1;
  double busy = 1;
  double memory = 1;  ///< 0 once the others are measured, since they then include it
  double drain_cycles = 0;
};

/// Turns runs of clusters into a workload.
class Costing {
 public:
  /// All must outlive this. Without `traffic`, L2 and device memory hold nothing up.
  Costing(const PreparedLaunch& launch, const Survey& survey, const Arch& arch, const Traffic* traffic,
          double clock_mhz);

  /// Only what the cycle model times too: the blocks on their SMs, and the dispatcher.
  [[nodiscard]] Workload on_sms(std::span<const ClusterRun> runs, std::span<const Pace> paces) const;
  /// With all that they share and wait for.
  [[nodiscard]] Workload on_chip(std::span<const ClusterRun> runs, std::span<const Pace> paces) const;

 private:
  void add_shared_units(const ClusterRun& run, LikeClusters& cost) const;
  void retry_for_extremes(const ClusterRun& run, LikeClusters& cost) const;
  [[nodiscard]] RetryCost retry_cost(const Pace& pace) const;

  const PreparedLaunch& launch_;
  const Survey& survey_;
  const Arch& arch_;
  double clock_mhz_;
  std::vector<ByBound<double, kSharedUnits>> holds_by_sector_;  ///< by stretch
  std::vector<double> holds_gpc_by_sector_;
  double slice_cycles_by_cycle_;  ///< the busiest slice's, for each that atomics take
};

/// As if each block were that many with a part of its work each. They are in no cluster, and wait for no others.
void cut_into_pieces(Workload& workload, double pieces, const Arch& arch, double clock_mhz);

}  // namespace smsp::grid
