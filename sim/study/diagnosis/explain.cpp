#include "study/diagnosis/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include "arch/resources.hpp"
#include "study/diagnosis/loop_bounds.hpp"
#include "study/diagnosis/what_if.hpp"
#include "study/metrics/figures.hpp"
#include "support/log.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

/// How many other ways of starting the warps show a launch's noise.
constexpr std::size_t kPhasesForNoise = 2;
/// A pair must gain this much more than its two resources would one after the other.
constexpr double kGainOfPair = 1.03;
/// In a long launch, a pipe that is less busy than this is not worth a run.
constexpr double kIdlePipe = 0.02;
constexpr int kAsGoodAsUnlimited = 1000;

/// Lifting a pipe that nothing uses cannot change the run.
std::vector<std::string> resources_in_use(const Result& result, const Arch& arch) {
  auto resources = resources_of(arch);
  for (const PipeUse& pipe : result.pipes) {
    if (pipe.instructions == 0) std::erase(resources, "pipe." + pipe.name);
  }
  for (const std::string& resource : result.unjudged) std::erase(resources, resource);
  if (share_of(result, "atomics") == 0) std::erase(resources, "atomics");
  return resources;
}

/// Whether the resource belongs to the memory side, and no instruction goes there.
bool is_out_of_reach(std::string_view resource, const Scenario& scenario) {
  const auto goes_to_memory = [&](const Instruction& instruction) {
    return goes_to_memory_side(scenario.arch.class_of(instruction)->role);
  };
  return (resource.starts_with("memory_") || resource == "shared_bank_conflicts" || resource == "barriers") &&
         std::ranges::none_of(scenario.subjects, [&](const Subject& subject) {
           return std::ranges::any_of(subject.kernel.program.instructions, goes_to_memory);
         });
}

double total_speed(const Interference& interference) {
  return std::accumulate(interference.relative_speed.begin(), interference.relative_speed.end(), 0.0);
}

Arch with_faster_l2(Arch arch) {
  OuterMemorySystem& outer = arch.memory.outer;
  for (int* rate : {&outer.port_bytes, &outer.l2_read_bytes, &outer.l2_gpc_bytes, &outer.l2_write_bytes,
                    &outer.l2_update_bytes, &outer.l2_requests, &outer.bulk_load_bytes, &outer.bulk_store_bytes}) {
    *rate *= kAsGoodAsUnlimited;
  }
  return arch;
}

Arch with_faster_device_memory(Arch arch) {
  arch.memory.outer.device_bytes *= kAsGoodAsUnlimited;
  return arch;
}

class Explainer {
 public:
  Explainer(Result& result, const Scenario& scenario, const Outcome& outcome, std::span<const Usage> usage)
      : result_(result), scenario_(scenario), usage_(usage) {
    if (outcome.gpu) launch_.emplace(scenario, outcome);
  }

  void explain() {
    add_limits();
    if (launch_) add_what_ifs();
    std::vector<double> others(launch_ ? kPhasesForNoise : 0, 1.0);
    for (std::size_t index = 0; index < others.size(); ++index) {
      runs_.push_back(
          {fmt::format("phase {}", index + 1), [&, index] { others[index] = launch_->speedup_in_phase(index + 1); }});
    }
    run_all();
    drop_unfinished();
    for (const double speedup : others) noise_ = std::max(noise_, std::abs(speedup - 1));
    if (launch_) result_.noise = noise_;
    for (std::vector<Limit>* list : {&result_.limits, &result_.what_ifs}) {
      // Lifting a limit cannot slow a run down, except by the chance of how its warps then meet.
      for (Limit& limit : *list) limit.speedup = limit.speedup > 1 + noise_ ? limit.speedup : 1;
      std::ranges::stable_sort(*list, std::greater<>(), &Limit::speedup);
    }
    std::ranges::stable_sort(result_.interference, std::greater<>(), total_speed);
    if (scenario_.subjects.size() == 1 && result_.limits.size() > 1) add_pairs();
  }

 private:
  void run_all() {
    std::ranges::move(run_what_ifs(runs_), std::back_inserter(result_.unfinished_what_ifs));
    runs_.clear();
  }

  /// A speed-up of 1 would say that they change nothing.
  void drop_unfinished() {
    for (const UnfinishedWhatIf& unfinished : result_.unfinished_what_ifs) {
      const std::string name = unfinished.name == "uncoalesced_access" ? "coalescing" : unfinished.name;
      const auto is_named = [&](const auto& each) { return each.resource == name; };
      std::erase_if(result_.limits, is_named);
      std::erase_if(result_.what_ifs, is_named);
      std::erase_if(result_.interference, is_named);
    }
  }

  [[nodiscard]] double speedup_on(const Arch& arch) const {
    if (!launch_) {
      return ratio(result_.microseconds, run_together(arch, scenario_.subjects, scenario_.options).microseconds);
    }
    return launch_->speedup_on(arch);
  }

  [[nodiscard]] bool cannot_matter(const std::string& resource) const {
    if (is_out_of_reach(resource, scenario_)) return true;
    if (!launch_) return false;
    if (resource == "shared_bank_conflicts" && !usage_.empty()) {
      return std::ranges::all_of(usage_, [](const Usage& use) { return use.wavefronts == use.ideal_wavefronts; });
    }
    return std::ranges::any_of(result_.pipes, [&](const PipeUse& pipe) {
      return resource == "pipe." + pipe.name && pipe.utilization < kIdlePipe;
    });
  }

  void add_limits() {
    const bool several = scenario_.subjects.size() > 1;
    std::vector<double> speeds;
    for (const KernelResult& kernel : result_.kernels) speeds.push_back(kernel.relative_speed.value_or(1));
    for (const std::string& resource : resources_in_use(result_, scenario_.arch)) {
      const std::size_t index = result_.limits.size();
      result_.limits.push_back({resource});
      if (several) result_.interference.push_back({resource, speeds});
      if (cannot_matter(resource)) continue;
      runs_.push_back({resource, [this, index, several, resource] {
                         const Arch arch = with_unlimited(scenario_.arch, resource);
                         if (several) return lift_for_several(arch, index);
                         result_.limits[index].speedup = speedup_on(arch);
                       }});
    }
  }

  void lift_for_several(const Arch& arch, std::size_t index) {
    const Outcome outcome = run_together(arch, scenario_.subjects, scenario_.options);
    result_.limits[index].speedup = ratio(result_.microseconds, outcome.microseconds);
    result_.interference[index].relative_speed =
        relative_speeds(run_each_alone(arch, scenario_.subjects, scenario_.options), outcome.counts);
  }

  /// The gain of the findings of these kinds, one after the other.
  [[nodiscard]] double gain_of_findings(std::initializer_list<std::string_view> kinds) const {
    double speedup = 1;
    for (const Finding& finding : result_.findings) {
      if (std::ranges::count(kinds, finding.kind) > 0) speedup *= finding.speedup;
    }
    return speedup;
  }

  void add_what_ifs() {
    result_.what_ifs = {{"l2_bandwidth"},
                        {"device_memory_bandwidth"},
                        {"even_grid"},
                        {"coalescing", gain_of_findings({"uncoalesced_access"})}};
    if (const std::optional<Fix> fix = launch_->even_grid()) {
      runs_.push_back({"even_grid", [this, fix] { result_.what_ifs[2].speedup = launch_->speedup_with(*fix); }});
    }
    if (share_of(result_, "l2") > 0) {
      runs_.push_back(
          {"l2_bandwidth", [this] { result_.what_ifs[0].speedup = speedup_on(with_faster_l2(scenario_.arch)); }});
    }
    if (share_of(result_, "device_memory") > 0) {
      runs_.push_back({"device_memory_bandwidth", [this] {
                         result_.what_ifs[1].speedup = speedup_on(with_faster_device_memory(scenario_.arch));
                       }});
    }
  }

  /// Two units that are both nearly full gain little one at a time, so the busiest count as well as the best limits.
  [[nodiscard]] std::vector<std::string> resources_to_pair() const {
    std::vector<Limit> busy = {
        {"issue", result_.issue_active},
        {"memory_bandwidth", std::max(share_of(result_, "l2"), share_of(result_, "device_memory"))}};
    for (const PipeUse& pipe : result_.pipes) busy.push_back({"pipe." + pipe.name, pipe.utilization});
    std::ranges::stable_sort(busy, std::greater<>(), &Limit::speedup);
    std::vector<std::string> resources;
    for (const Limit& limit : {busy[0], result_.limits[0], busy[1], result_.limits[1]}) {
      const bool is_limit = std::ranges::count(result_.limits, limit.resource, &Limit::resource) > 0;
      if (is_limit && resources.size() < 3) append_new(resources, {limit.resource});
    }
    return resources;
  }

  void add_pairs() {
    const std::vector<std::string> resources = resources_to_pair();
    std::vector<LimitPair>& pairs = result_.pairs;
    for (std::size_t second = 1; second < resources.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) pairs.push_back({{resources[first], resources[second]}});
    }
    for (LimitPair& pair : pairs) {
      runs_.push_back({listed(pair.resources), [this, &pair] {
                         pair.speedup = speedup_on(
                             with_unlimited(with_unlimited(scenario_.arch, pair.resources[0]), pair.resources[1]));
                       }});
    }
    run_all();
    std::erase_if(pairs, [&](const LimitPair& pair) {
      double apart = kGainOfPair + noise_;
      for (const std::string& resource : pair.resources) {
        apart *= std::ranges::find(result_.limits, resource, &Limit::resource)->speedup;
      }
      return pair.speedup < apart;
    });
    std::ranges::stable_sort(pairs, std::greater<>(), &LimitPair::speedup);
  }

  Result& result_;
  const Scenario& scenario_;
  std::span<const Usage> usage_;
  std::optional<LaunchWhatIf> launch_;
  std::vector<WhatIfRun> runs_;  ///< each writes a figure of its own
  double noise_ = 0;
};

}  // namespace

void add_explanation(Result& result, const Scenario& scenario, const Outcome& outcome, std::span<const Usage> usage) {
  const ActivityTimer timer(Activity::what_ifs);
  for (std::size_t index = 0; index < result.kernels.size(); ++index) {
    add_kernel_bounds(result.kernels[index], scenario.subjects[index].kernel, scenario.arch, usage);
  }
  Explainer(result, scenario, outcome, usage).explain();
}

}  // namespace smsp
