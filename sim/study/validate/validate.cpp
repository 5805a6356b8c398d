#include "study/validate/validate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "arch/load.hpp"
#include "smsp/simulate.hpp"
#include "study/metrics/figures.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/ratio.hpp"

namespace smsp {
namespace {

/// The measured count is a mean over SMs, whose shares of a grid may differ a little.
constexpr double kCountTolerance = 0.005;

double misplaced_share(const Stalls& model, const std::map<std::string, double>& measured) {
  double measured_total = 0;
  for (const auto& [reason, cycles] : measured) measured_total += cycles;
  double agreed = 0;
  for (const StallCount& stall : model) {
    const auto same = measured.find(std::string(stall.reason));
    if (same == measured.end()) continue;
    agreed += std::min(ratio(stall.cycles, total_of(model)), ratio(same->second, measured_total));
  }
  return std::max(0.0, 1 - agreed);
}

void score_alone(const Result& result, const MeasuredCase& measured, CaseScore& score) {
  // The measurements are means over all SMs.
  if (!result.gpu) throw InputError("it is no launch");
  const GpuResult& gpu = *result.gpu;
  const double instructions = ratio(gpu.instructions, load_arch(measured.request.arch.value_or(result.arch)).sms);
  score.error = std::abs(ratio(gpu.active_cycles, measured.cycles) - 1);
  if (measured.microseconds) score.time_error = std::abs(result.microseconds / *measured.microseconds - 1);
  score.stall_mix = misplaced_share(result.stalls, measured.stalls);
  score.count_off = std::abs(instructions / measured.instructions - 1) > kCountTolerance;
  score.model = ratio(instructions, gpu.active_cycles);
  score.measured = measured.instructions / measured.cycles;
}

void score_pair(const Result& result, const MeasuredCase& measured, CaseScore& score) {
  for (std::size_t kernel = 0; kernel < measured.relative_speeds.size(); ++kernel) {
    const double speed = result.kernels.at(kernel).relative_speed.value_or(0);
    const double miss = std::abs(speed - measured.relative_speeds[kernel]);
    if (miss < score.error) continue;
    score.error = miss;
    score.model = speed;
    score.measured = measured.relative_speeds[kernel];
  }
}

CaseScore score_case(const MeasuredCase& measured) {
  CaseScore score{measured.id, measured.group, measured.held_out, !measured.relative_speeds.empty()};
  for (const KernelRequest& kernel : measured.request.kernels) score.kernels.push_back(kernel.file);
  try {
    Request request = measured.request;
    request.findings = false;
    (score.pair ? score_pair : score_alone)(simulate(request), measured, score);
  } catch (const InputError& error) {
    score.failure = error.what();
    score.error = score.stall_mix = 1;
  }
  return score;
}

std::optional<double> mean_of_any(const std::vector<double>& values) {
  if (values.empty()) return std::nullopt;
  return ratio(std::accumulate(values.begin(), values.end(), 0.0), values.size());
}

/// Some of a group's cases.
struct CaseSet {
  std::vector<double> errors;
  std::set<std::vector<std::string>> different_kernels;

  void add(const CaseScore& score) {
    errors.push_back(score.error);
    different_kernels.insert(score.kernels);
  }
  [[nodiscard]] int kernels() const { return static_cast<int>(different_kernels.size()); }
};

/// `cases` come worst first.
GroupScore score_group(const std::string& name, const std::vector<CaseScore>& cases) {
  GroupScore group{name};
  CaseSet all;
  CaseSet tuning;
  CaseSet held_out;
  CaseSet new_kernels;
  CaseSet new_shapes;
  std::vector<double> stall_mixes;
  std::vector<double> time_errors;
  for (const CaseScore& score : cases) {
    if (score.group != name) continue;
    all.add(score);
    (score.held_out ? held_out : tuning).add(score);
    if (score.held_out) (score.has_tuned_kernel ? new_shapes : new_kernels).add(score);
    group.cases_past_limit += score.past_limit() ? 1 : 0;
    if (!score.pair) stall_mixes.push_back(score.stall_mix);
    if (score.time_error) time_errors.push_back(*score.time_error);
    group.failures += score.failure.empty() ? 0 : 1;
    group.counts_off += score.count_off ? 1 : 0;
  }
  group.cases = static_cast<int>(all.errors.size());
  group.held_out_cases = static_cast<int>(held_out.errors.size());
  group.kernels = all.kernels();
  group.tuning_kernels = tuning.kernels();
  group.held_out_kernels = held_out.kernels();
  group.new_kernels = new_kernels.kernels();
  group.new_shape_kernels = new_shapes.kernels();
  group.error = mean_of_any(all.errors).value_or(0);
  group.median_error = (all.errors[group.cases / 2] + all.errors[(group.cases - 1) / 2]) / 2;
  group.worst_error = all.errors.front();
  group.tuning_error = mean_of_any(tuning.errors);
  group.held_out_error = mean_of_any(held_out.errors);
  group.new_kernel_error = mean_of_any(new_kernels.errors);
  group.new_shape_error = mean_of_any(new_shapes.errors);
  group.stall_mix = mean_of_any(stall_mixes);
  group.time_error = mean_of_any(time_errors);
  return group;
}

/// A kernel that was tuned on in any group is no new kernel.
void mark_tuned_kernels(std::vector<CaseScore>& cases) {
  std::set<std::string> tuned;
  for (const CaseScore& score : cases) {
    if (!score.held_out) tuned.insert(score.kernels.begin(), score.kernels.end());
  }
  for (CaseScore& score : cases) {
    score.has_tuned_kernel =
        std::ranges::any_of(score.kernels, [&](const std::string& file) { return tuned.contains(file); });
  }
}

}  // namespace

double CaseScore::fitting_limit() const {
  // A small change to the model can make warps interleave differently, which moves a case by a few percentage points.
  constexpr double kGrowth = 1.25;
  constexpr double kRhythm = 0.03;
  constexpr double kStepsInOne = 50;
  return std::ceil((error * kGrowth + kRhythm) * kStepsInOne) / kStepsInOne;
}

bool GroupScore::passed() const {
  if (failures > 0 || cases_past_limit > 0) return false;
  if (threshold && threshold->time_error && time_error > threshold->time_error) return false;
  return !threshold || (error <= threshold->error && stall_mix.value_or(0) <= threshold->stall_mix &&
                        counts_off <= threshold->counts_off);
}

bool Validation::passed() const { return std::all_of(groups.begin(), groups.end(), std::mem_fn(&GroupScore::passed)); }

Validation validate(const std::string& folder) {
  const auto inner = std::filesystem::path(folder) / "h100";
  const Measurements stored = read_measurements(std::filesystem::is_directory(inner) ? inner : inner.parent_path());

  Validation validation{stored.origin, std::vector<CaseScore>(stored.cases.size())};
  for_each_index(stored.cases.size(), [&](std::size_t i) { validation.cases[i] = score_case(stored.cases[i]); });
  mark_tuned_kernels(validation.cases);
  for (CaseScore& score : validation.cases) {
    if (stored.case_limits.contains(score.id)) score.limit = stored.case_limits.at(score.id);
  }
  std::stable_sort(validation.cases.begin(), validation.cases.end(),
                   [](const CaseScore& a, const CaseScore& b) { return a.error > b.error; });

  for (const MeasuredCase& measured : stored.cases) {
    const auto named = [&](const GroupScore& group) { return group.name == measured.group; };
    if (std::any_of(validation.groups.begin(), validation.groups.end(), named)) continue;
    GroupScore& group = validation.groups.emplace_back(score_group(measured.group, validation.cases));
    if (stored.thresholds.contains(group.name)) group.threshold = stored.thresholds.at(group.name);
  }
  return validation;
}

}  // namespace smsp
