#include "study/diagnosis/findings.hpp"

#include <algorithm>

#include "study/diagnosis/candidates.hpp"
#include "support/log.hpp"
#include "support/parallel.hpp"

namespace smsp {

std::vector<Finding> findings_of(const Result& result, const Scenario& scenario, const LaunchWhatIf& what_if,
                                 std::span<const Usage> usage) {
  if (!result.gpu) return {};
  const ActivityTimer timer(Activity::what_ifs);
  const Evidence evidence{result, *result.gpu, scenario.arch, *scenario.subjects.front().grid, what_if, usage};
  FindingCandidates candidates;
  add_code_candidates(evidence, candidates);
  add_grid_candidates(evidence, candidates);
  for_each_index(candidates.size(), [&](std::size_t index) {
    candidates[index].finding.speedup = std::max(candidates[index].speedup(), 1.0);
  });
  std::vector<Finding> findings;
  for (FindingCandidate& candidate : candidates) {
    if (candidate.finding.speedup >= candidate.least_speedup) findings.push_back(std::move(candidate.finding));
  }
  std::ranges::stable_sort(findings, std::greater<>(), &Finding::speedup);
  return findings;
}

}  // namespace smsp
