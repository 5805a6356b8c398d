// Cuts a grid into what the dispatcher hands out. Like clusters that would follow each other in one place go there as
// one bundle, so a run of them costs a few events however long it is. Bundles shrink towards the run's end, which keeps
// its last waves exact.
#pragma once

#include "timing/chip/workload.hpp"

namespace smsp::grid {

struct Bundle {
  std::uint32_t run = 0;    ///< among the workload's
  std::uint64_t first = 0;  ///< cluster, in the grid
  std::uint64_t count = 1;
  std::uint64_t stride = 1;  ///< between its clusters: the bundles of one round take theirs in turn
  bool ends_round = true;
};

class Bundles {
 public:
  /// `groups` is how many sets of SMs take its clusters. The workload must outlive this.
  Bundles(const Workload& workload, std::uint64_t groups);

  [[nodiscard]] bool empty() const { return left_in_round_ == 0 && next_ == workload_->clusters; }
  Bundle take();

 private:
  void begin_round();

  const Workload* workload_;
  std::uint64_t groups_;
  std::uint64_t places_;
  double brief_ = 0;  ///< a time that is too short to matter within the launch
  Bundle round_;
  std::uint64_t left_in_round_ = 0;
  std::uint64_t left_in_run_ = 0;  ///< the clusters that the run has after this round
  std::uint64_t next_ = 0;
};

}  // namespace smsp::grid
