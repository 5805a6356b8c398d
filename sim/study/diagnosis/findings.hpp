// What wastes a launch's time, and what fixing each would buy.
#pragma once

#include "study/diagnosis/what_if.hpp"
#include "study/metrics/usage.hpp"

namespace smsp {

/// Largest gain first. The result must have its throughput. `usage` is that of the SM that ends last.
std::vector<Finding> findings_of(const Result& result, const Scenario& scenario, const LaunchWhatIf& what_if,
                                 std::span<const Usage> usage);

}  // namespace smsp
