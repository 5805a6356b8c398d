// What the SMs have done in one run of the chip's simulation, and so what bound it.
#pragma once

#include "timing/chip/simulation.hpp"
#include "timing/chip/sm_run.hpp"

namespace smsp::grid {

class Activity {
 public:
  /// Runs the workload, which has a run for each of the grid's.
  Activity(const Grid& grid, const Workload& workload, const Arch& arch);

  [[nodiscard]] double microseconds() const { return microseconds_; }
  [[nodiscard]] double longest_active_microseconds() const { return last_group().active(); }
  /// Summed over the SMs.
  [[nodiscard]] double active_microseconds() const;
  [[nodiscard]] Bound bound() const { return bound_; }
  /// The class that the SM which is active the longest spends the most time on.
  [[nodiscard]] std::size_t main_class() const;

  // The cycle model's runs are by class.
  [[nodiscard]] SmRun last_sm(std::span<const SmRun> runs, double clock_mhz) const;
  [[nodiscard]] Counts all_sms(std::span<const SmRun> runs) const;

 private:
  /// What a group of SMs has had of one class.
  struct Share {
    double blocks = 0;
    double instructions = 0;
    double running = 0;  ///< microseconds, summed over the blocks
  };

  struct Group {
    std::optional<Interval> interval;
    std::vector<Share> by_class;
    ByBound<double> waited{};

    [[nodiscard]] double active() const { return interval ? interval->end - interval->start : 0; }
  };

  [[nodiscard]] const Group& last_group() const;
  [[nodiscard]] Bound find_bound(const Workload& workload) const;
  [[nodiscard]] Counts counts_of(const Share& share, std::size_t block_class, const SmRun& run) const;

  const Grid& grid_;
  std::vector<Group> groups_;
  double microseconds_;
  Bound bound_;
};

}  // namespace smsp::grid
