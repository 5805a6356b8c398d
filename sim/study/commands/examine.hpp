// One scenario's whole result. Every study is built from this.
#pragma once

#include "smsp/result.hpp"
#include "study/scenario/scenario.hpp"
#include "timing/chip/workload.hpp"

namespace smsp {

inline constexpr std::string_view kControlDerivedForSettings =
    "The input's control codes would not suit the changed architecture, so all sides of the comparison run with "
    "derived ones.";

Result examine(const Sources& sources, const Query& query);
Result examine(const Scenario& scenario, const Query& query);

struct Examination {
  Result result;
  std::shared_ptr<const grid::Workload> workload;  ///< of a launch that has the GPU to itself, for a run among others
};
Examination examine_for_queue(const Scenario& scenario, const Query& query);

/// Adds an assumption that is about no one instruction.
void remark(Result& result, std::string_view text);

}  // namespace smsp
