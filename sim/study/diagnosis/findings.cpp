#include "study/diagnosis/findings.hpp"

#include <algorithm>

#include "study/diagnosis/candidates.hpp"
#include "support/log.hpp"

namespace smsp {

void diagnose(Result& result, const Scenario& scenario, const LaunchWhatIf& what_if, std::span<const Usage> usage) {
  if (!result.gpu) return;
  const ActivityTimer timer(Activity::what_ifs);
  const Evidence evidence{result, *result.gpu, scenario.arch, *scenario.subjects.front().grid, what_if, usage};
  FindingCandidates candidates;
  add_code_candidates(evidence, candidates);
  add_grid_candidates(evidence, candidates);
  std::vector<WhatIfRun> runs;
  for (FindingCandidate& candidate : candidates) {
    // One whose run stops keeps this, and is no finding.
    candidate.finding.speedup = 0;
    runs.push_back(
        {candidate.finding.kind, [&candidate] { candidate.finding.speedup = std::max(candidate.speedup(), 1.0); }});
  }
  result.unfinished_what_ifs = run_what_ifs(runs);
  for (FindingCandidate& candidate : candidates) {
    if (candidate.finding.speedup >= candidate.least_speedup) result.findings.push_back(std::move(candidate.finding));
  }
  std::ranges::stable_sort(result.findings, std::greater<>(), &Finding::speedup);
}

}  // namespace smsp
