// What wastes a launch's time, and what fixing each would buy.
#pragma once

#include "study/diagnosis/what_if.hpp"
#include "study/metrics/usage.hpp"

namespace smsp {

/// Gives the result its findings, largest gain first, and the what-ifs among them that did not finish. It must have its
/// throughput. `usage` is that of the SM that ends last.
void diagnose(Result& result, const Scenario& scenario, const LaunchWhatIf& what_if, std::span<const Usage> usage);

}  // namespace smsp
