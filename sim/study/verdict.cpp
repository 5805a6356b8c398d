#include "study/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "study/code_faults.hpp"
#include "study/figures.hpp"
#include "study/wording.hpp"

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

std::string verdict_on_speed(const Result& result) {
  if (result.fit_together == false) return "The kernels do not fit on the SM together, so they take turns.";
  if (result.kernels.size() > 1 && loss_of(result) < kNotableSlowdown * static_cast<double>(result.kernels.size())) {
    return "The kernels hardly slow each other down.";
  }
  if (!result.interference.empty()) return verdict_from_interference(result);
  if (!result.added_stalls.empty()) return verdict_from_added_stalls(result.added_stalls);
  if (!result.limits.empty()) return verdict_from_limits(result.limits);
  return verdict_from_counts(result);
}

}  // namespace

std::string verdict_of(const Result& result) {
  const std::string warning = warning_of_early_reads(result.assumptions);
  return verdict_on_speed(result) + (warning.empty() ? "" : " " + warning);
}

}  // namespace smsp
