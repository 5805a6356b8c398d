// What wastes a launch's time, and what fixing each would buy.
#pragma once

#include "study/usage.hpp"
#include "study/what_if.hpp"

namespace smsp {

/// Largest gain first. The result must have its throughput. `usage` is that of the SM that ends last.
std::vector<Finding> findings_of(const Result& result, const Scenario& scenario, const LaunchWhatIf& what_if,
                                 std::span<const Usage> usage);

/// A kind of finding as part of a sentence: "bank conflicts".
std::string_view finding_in_words(std::string_view kind);

}  // namespace smsp
