#include "diagnosis/findings.hpp"

#include <algorithm>

#include "diagnosis/suspects.hpp"
#include "grid/parallel.hpp"

namespace smsp {

std::vector<Finding> findings_of(const Result& result, const Scenario& scenario, const LaunchWhatIf& what_if,
                                 std::span<const Usage> usage) {
  if (!result.gpu) return {};
  const Evidence evidence{result, *result.gpu, scenario.arch, *scenario.subjects.front().grid, what_if, usage};
  Suspects suspects;
  add_suspect_code(evidence, suspects);
  add_suspect_shape(evidence, suspects);
  for_each_index(suspects.size(), [&](std::size_t index) {
    suspects[index].finding.speedup = std::max(suspects[index].speedup(), 1.0);
  });
  std::vector<Finding> findings;
  for (Suspect& suspect : suspects) {
    if (suspect.finding.speedup >= suspect.least_speedup) findings.push_back(std::move(suspect.finding));
  }
  std::ranges::stable_sort(findings, std::greater<>(), &Finding::speedup);
  return findings;
}

}  // namespace smsp
