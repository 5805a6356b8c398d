#include "study/diagnosis/findings.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "study/diagnosis/candidates.hpp"
#include "support/log.hpp"
#include "support/ratio.hpp"

namespace smsp {
namespace {

/// Fixes hide each other if together they gain this much more than the best of them.
constexpr double kHiddenGain = 1.1;
constexpr const char* kAllFixes = "all_findings";

/// Tries each candidate's fix by itself, and then those that gain little by themselves after all the others.
class Diagnosis {
 public:
  Diagnosis(Result& result, const LaunchWhatIf& what_if, FindingCandidates candidates)
      : result_(result), what_if_(what_if), candidates_(std::move(candidates)) {}

  void conclude() && {
    try_each_alone();
    const bool concerns_code = std::ranges::any_of(
        candidates_, [](const FindingCandidate& candidate) { return !candidate.finding.addresses.empty(); });
    if (concerns_code && candidates_.size() > 1) try_each_last();
    if (std::erase_if(candidates_, [](const auto& each) { return !is_finding(each); }) > 0) together_.reset();
    if (candidates_.size() > 1 && !together_) try_all();
    if (together_) result_.findings_speedup = std::max(*together_, best_alone());
    for (FindingCandidate& candidate : candidates_) result_.findings.push_back(std::move(candidate.finding));
    std::ranges::stable_sort(result_.findings, std::greater<>(), &Finding::speedup);
  }

 private:
  static bool is_finding(const FindingCandidate& candidate) {
    return candidate.finding.speedup >= candidate.least_speedup || candidate.finding.speedup_after_others;
  }

  void run(std::span<const WhatIfRun> runs) {
    std::ranges::move(run_what_ifs(runs), std::back_inserter(result_.unfinished_what_ifs));
  }

  [[nodiscard]] double best_alone() const {
    double best = 1;
    for (const FindingCandidate& candidate : candidates_) best = std::max(best, candidate.finding.speedup);
    return best;
  }

  [[nodiscard]] double speedup_without(const FindingCandidate* left_out) const {
    return what_if_.speedup_with([&](Trial& trial) {
      for (const FindingCandidate& candidate : candidates_) {
        if (&candidate != left_out) candidate.fix(trial);
      }
    });
  }

  void try_each_alone() {
    std::vector<WhatIfRun> runs;
    for (auto& [finding, least_speedup, fix] : candidates_) {
      finding.speedup = 0;  // until its run has ended
      runs.push_back({finding.kind, [this, &speedup = finding.speedup, &tried = fix] {
                        speedup = std::max(what_if_.speedup_with(tried), 1.0);
                      }});
    }
    run(runs);
    std::erase_if(candidates_, [](const FindingCandidate& candidate) { return candidate.finding.speedup == 0; });
  }

  void try_all() {
    run(std::array{WhatIfRun{kAllFixes, [this] { together_ = speedup_without(nullptr); }}});
  }

  void try_each_last() {
    try_all();
    const double together = together_.value_or(1);
    if (together < kHiddenGain * best_alone()) return;
    std::vector<WhatIfRun> runs;
    for (FindingCandidate& candidate : candidates_) {
      if (is_finding(candidate)) continue;
      runs.push_back({kAllFixes, [this, &candidate, together] {
                        const double speedup = ratio(together, speedup_without(&candidate));
                        if (speedup < std::max(candidate.least_speedup, kHiddenGain)) return;
                        candidate.finding.speedup_after_others = speedup;
                      }});
    }
    run(runs);
  }

  Result& result_;
  const LaunchWhatIf& what_if_;
  FindingCandidates candidates_;
  std::optional<double> together_;  ///< the speed-up with the fixes of all candidates
};

}  // namespace

void diagnose(Result& result, const Scenario& scenario, const LaunchWhatIf& what_if, std::span<const Usage> usage) {
  if (!result.gpu) return;
  const ActivityTimer timer(Activity::what_ifs);
  const Subject& subject = scenario.subjects.front();
  const Evidence evidence{result,  *result.gpu, scenario.arch, *subject.grid, subject.conditions.traffic,
                          what_if, usage};
  FindingCandidates candidates;
  add_memory_candidates(evidence, candidates);
  add_code_candidates(evidence, candidates);
  add_grid_candidates(evidence, candidates);
  Diagnosis(result, what_if, std::move(candidates)).conclude();
}

}  // namespace smsp
