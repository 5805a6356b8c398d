#include "study/wording/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "study/metrics/figures.hpp"
#include "study/wording/guesses.hpp"
#include "study/wording/launch_verdict.hpp"
#include "study/wording/terms.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr double kSaturated = 0.85;      // a unit this busy is the limit
constexpr double kLeadingStall = 0.3;    // of all warp-cycles
constexpr double kNotableSpeedup = 1.1;  // below this, no resource dominates
constexpr double kNoSpeedup = 1.005;
constexpr double kNotableSlowdown = 0.02;
constexpr double kNotableAddedStall = 0.25;

std::string verdict_from_counts(const Result& result) {
  const PipeUse* busiest = busiest_pipe(result);
  if (busiest != nullptr && busiest->utilization >= std::max(kSaturated, result.issue_active + 0.01)) {
    return fmt::format("Limited by the {} pipe, which is {} busy.", busiest->name, percent(busiest->utilization, 0));
  }
  if (result.issue_active >= kSaturated) {
    return fmt::format("Limited by the issue rate: the schedulers issue in {} of the cycles.",
                       percent(result.issue_active, 0));
  }
  const StallCount* leading = leading_stall(result.stalls);
  if (leading == nullptr) return "Nothing holds the warps up; there are too few to fill the SM.";
  const double share = ratio(leading->cycles, total_of(result.stalls));
  return fmt::format("{} warps spend {} of their time {} ({}).",
                     share >= kLeadingStall ? "Limited by stalls:" : "No one limit stands out;", percent(share, 0),
                     meaning_of_stall(leading->reason), leading->reason);
}

std::string verdict_from_limits(const std::vector<Limit>& limits) {
  const Limit& first = limits.front();
  if (first.speedup < kNoSpeedup) return "Nothing dominates: lifting any one limit gains nothing.";
  if (first.speedup < kNotableSpeedup) {
    return fmt::format("Nothing dominates: lifting any one limit gains at most {} ({}).", percent(first.speedup - 1),
                       resource_in_words(first.resource));
  }
  auto verdict = fmt::format("Limited by {}: without that limit it would run {:.2f} times as fast.",
                             resource_in_words(first.resource), first.speedup);
  if (limits.size() > 1 && limits[1].speedup >= kNotableSpeedup) {
    verdict += fmt::format(" Next: {}, {:.2f} times.", resource_in_words(limits[1].resource), limits[1].speedup);
  }
  return verdict;
}

/// The peaks say what limits a launch, and the limits only add what lifting one would buy.
std::string verdict_from_peaks(const Result& result) {
  std::string verdict = verdict_of_launch(result);
  if (result.limits.empty() || result.limits.front().speedup < kNotableSpeedup) return verdict;
  const std::string_view waste = result.findings.empty() ? std::string_view() : result.findings.front().kind;
  const bool repeats_finding = waste == "contended_atomics" ||
                               (waste == "bank_conflicts" && result.limits.front().resource == "shared_bank_conflicts");
  if (repeats_finding) return verdict;
  return verdict + fmt::format(" With no limit from {} it would run {:.2f} times as fast.",
                               resource_in_words(result.limits.front().resource), result.limits.front().speedup);
}

/// What the kernels lose by sharing the SM, in relative speed and summed over them.
double loss_of(const Result& result) {
  double loss = 0;
  for (const KernelResult& kernel : result.kernels) loss += 1 - kernel.relative_speed.value_or(1);
  return loss;
}

std::string verdict_from_added_stalls(const Stalls& added) {
  std::vector<std::string> shares;
  for (const auto& [reason, cycles] : added) {
    const double share = ratio(cycles, total_of(added));
    if (!shares.empty() && share < kNotableAddedStall) break;
    shares.push_back(fmt::format("{} {} ({})", percent(share, 0), meaning_of_stall(reason), reason));
  }
  return fmt::format("Of the time that they lose, warps spend {}.", listed(shares));
}

std::string verdict_from_interference(const Result& result) {
  const Interference& first = result.interference.front();
  double relief = 0;
  std::vector<std::string> speeds;
  for (std::size_t kernel = 0; kernel < result.kernels.size(); ++kernel) {
    relief += first.relative_speed[kernel] - result.kernels[kernel].relative_speed.value_or(1);
    speeds.push_back(fmt::format("{:.2f}", first.relative_speed[kernel]));
  }
  return fmt::format("{} {}: without that limit their relative speeds would be {}.",
                     relief < loss_of(result) / 3 ? "No one resource explains the slowdown. The kernels fight most over"
                                                  : "The kernels fight over",
                     resource_in_words(first.resource), listed(speeds));
}

/// The findings of a launch and the limits of --explain say the same, with the gain.
std::string name_bank_conflicts(const Result& result) {
  constexpr double kBusyBanks = 0.5;
  constexpr double kNotableConflicts = 0.25;
  const double share = ratio(result.conflict_wavefronts, result.shared_wavefronts);
  const bool matters = ratio(result.shared_wavefronts, result.cycles) >= kBusyBanks && share >= kNotableConflicts;
  if (!matters || !result.findings.empty() || !result.limits.empty()) return "";
  return fmt::format(" Bank conflicts cause {} of the shared-memory wavefronts.", percent(share, 0));
}

std::string name_unfinished(const Result& result) {
  std::map<std::string, std::vector<std::string>> names_by_cause;
  for (const auto& [name, cause] : result.unfinished_what_ifs) names_by_cause[cause].push_back(name);
  std::string sentences;
  for (const auto& [cause, names] : names_by_cause) {
    sentences +=
        fmt::format(" The gain from {} is not known, as that what-if did not finish: {}.", listed(names), cause);
  }
  return sentences;
}

std::string verdict_on_speed(const Result& result) {
  if (result.gpu) return verdict_from_peaks(result);
  if (result.fit_together == false)
    return "The kernels do not fit on the SM together, so they run one after the other.";
  if (result.kernels.size() > 1 && loss_of(result) < kNotableSlowdown * static_cast<double>(result.kernels.size())) {
    return "The kernels hardly slow each other down.";
  }
  if (!result.interference.empty()) return verdict_from_interference(result);
  if (!result.added_stalls.empty()) return verdict_from_added_stalls(result.added_stalls);
  // Lifting a full pipe gains little if something else is close behind, but that pipe is still the answer.
  const PipeUse* busiest = busiest_pipe(result);
  const bool is_saturated =
      busiest != nullptr && busiest->utilization >= kSaturated && result.issue_active < kSaturated;
  if (result.limits.empty() || (is_saturated && result.limits.front().speedup < kNotableSpeedup)) {
    return verdict_from_counts(result);
  }
  return verdict_from_limits(result.limits);
}

std::string warn_of(const std::vector<std::string>& early_reads) {
  if (early_reads.empty()) return {};
  return fmt::format(" A GPU would compute wrong results with these control codes: {} too soon.",
                     joined(early_reads, " too soon; "));
}

}  // namespace

std::string verdict_of(const Result& result, const std::vector<std::string>& early_reads) {
  std::vector<std::string> unjudged;
  for (const std::string& resource : result.unjudged) unjudged.push_back(resource_in_words(resource));
  const std::string reservation =
      unjudged.empty() ? "" : fmt::format(" Not judged, for lack of addresses: {}.", listed(unjudged));
  return warn_of_unbounded(result.guesses) + verdict_on_speed(result) + name_bank_conflicts(result) + reservation +
         name_unfinished(result) + warn_of(early_reads);
}

}  // namespace smsp
