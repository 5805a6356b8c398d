// The work that goes on after a warp has issued it: wgmma in the tensor pipe, and copies in the TMA unit.
#pragma once

#include <optional>
#include <vector>

#include "study/scenario/scenario.hpp"

namespace smsp {

/// The model does not announce when such work runs. So it is drawn as early as its unit allows, for the least time
/// that it takes there.
class AsyncUnits {
 public:
  struct Busy {
    bool is_copy = false;  ///< or else a wgmma
    Cycle begin = 0;
    Cycle end = 0;
  };

  explicit AsyncUnits(const Scenario& scenario);

  /// Call for every issue, in order.
  std::optional<Busy> start(const IssueEvent& event);

 private:
  const Arch& arch_;
  std::vector<std::vector<int>> wgmma_cycles_;  ///< by kernel and instruction; 0 for any other
  std::vector<Cycle> tensor_free_;              ///< by sub-partition
  Cycle loads_free_ = 0;
  Cycle stores_free_ = 0;
};

}  // namespace smsp
