#include "timing/chip/prediction.hpp"

#include <algorithm>
#include <cmath>

#include "support/parallel.hpp"
#include "timing/chip/activity.hpp"
#include "timing/chip/clock.hpp"
#include "timing/chip/pace.hpp"
#include "timing/lowering/lowering.hpp"

namespace smsp::grid {
namespace {

/// A smaller effect is not worth another run.
constexpr double kNotable = 0.0025;

/// The cycle model's runs under one way of measuring, by class, and what they make of the launch.
struct Timing {
  bool traced = false;
  std::vector<SmRun> runs;
  std::vector<Pace> paces;
};

class Predictor {
 public:
  Predictor(const Grid& grid, const Conditions& conditions, const Arch& arch, const RunOptions& options,
            const Variation& variation)
      : grid_(grid),
        arch_(arch),
        variation_(variation),
        samples_(samples_of(grid, variation)),
        ops_(lower(grid.launch->kernel().program, arch)),
        setting_{arch, ops_, conditions, options, 1, false, variation.change, variation.instruction_share} {
    setting_.clock_share = first_guess_of_clock() / arch.clock_mhz;
  }

  Prediction predict() {
    const bool is_traced = variation_.traced && tracing_matters();
    std::vector<Timing> timings = {{is_traced && variation_.only_duration}};
    if (timings.front().traced != is_traced) timings.push_back({true});
    time_classes(timings);
    const Timing& counted = timings.front();
    const Timing& timed = timings.back();

    // The clock follows from the load, which follows from the cycles.
    const double guessed_mhz = setting_.clock_share * arch_.clock_mhz;
    const Activity at_guess(grid_, workload_of(timed, guessed_mhz), arch_);
    const double mhz = clock_for(at_guess.longest_active_microseconds() * guessed_mhz);
    Workload workload = workload_of(timed, mhz);
    const bool is_as_guessed = mhz == guessed_mhz && &counted == &timed;
    const Activity activity = is_as_guessed ? at_guess : Activity(grid_, workload_of(counted, mhz), arch_);

    Prediction prediction{.microseconds = activity.microseconds(),
                          .clock_mhz = mhz,
                          .bound = activity.bound(),
                          .last_sm = activity.last_sm(counted.runs, mhz),
                          .all_sms = activity.all_sms(counted.runs),
                          .active_cycles = activity.active_microseconds() * mhz / arch_.sms,
                          .guesses = guesses_of(counted),
                          .simulated_sms = static_cast<int>(samples_.size()) * grid_.schedule.cluster_size};
    if (&counted != &timed) prediction.microseconds = run_alone(workload, arch_.chip, arch_.sms);
    prediction.elapsed_cycles = prediction.microseconds * mhz;
    workload.microseconds = prediction.microseconds;
    prediction.workload = std::make_shared<const Workload>(std::move(workload));
    if (setting_.options.observer != nullptr && samples_.size() > 1)
      run_sample(grid_, samples_[activity.main_class()], setting_);
    return prediction;
  }

 private:
  static std::vector<PaceSample> samples_of(const Grid& grid, const Variation& variation) {
    std::vector<PaceSample> samples = grid.samples;
    for (PaceSample& sample : samples) sample.at_once = variation.blocks_at_once.value_or(sample.at_once);
    return samples;
  }

  [[nodiscard]] double clock_for(double cycles) const {
    const double droop = variation_.instruction_share * static_cast<double>(grid_.total_work.droop);
    return clock_mhz_of({std::llround(droop), grid_.lowers_clock()}, setting_.conditions, std::max(cycles, 1.0), arch_);
  }

  /// The cycle model needs a clock before there is a load. This takes the tensor pipes or device memory to be nearly
  /// always busy.
  [[nodiscard]] double first_guess_of_clock() const {
    const Traffic& traffic = setting_.conditions.traffic;
    const double tensor_cycles =
        static_cast<double>(grid_.total_work.tensor_cycles) / arch_.sub_partitions / grid_.schedule.busy_sms();
    return clock_for(
        std::max(arch_.chip.droop.first_guess_percent / 100.0 * tensor_cycles,
                 (traffic.device_read_bytes + traffic.device_write_bytes) / arch_.memory.outer.device_bytes));
  }

  /// A profiler that times a launch delays each block after the first wave, and one that counts its cycles does not.
  [[nodiscard]] bool tracing_matters() const {
    const double waves = static_cast<double>(grid_.survey.clusters) / static_cast<double>(grid_.clusters_at_once);
    return arch_.front.launch.traced_turnaround * (std::ceil(waves) - 1) > kNotable * grid_.schedule.end;
  }

  /// Long blocks do not.
  [[nodiscard]] bool feels_tracing(const PaceSample& sample) const {
    return std::ranges::any_of(sample.clusters, [&](const DealtCluster& cluster) {
      return arch_.front.launch.traced_turnaround > kNotable * cluster.duration;
    });
  }

  void time_classes(std::span<Timing> timings) const {
    const std::size_t classes = samples_.size();
    for (Timing& timing : timings) {
      timing.runs.resize(classes);
      timing.paces.resize(classes);
    }
    for_each_index(timings.size() * classes, [&](std::size_t index) {
      Timing& timing = timings[index / classes];
      const std::size_t own = index % classes;
      if (index >= classes && !feels_tracing(samples_[own])) return;
      SmSetting setting = setting_;
      setting.traced = timing.traced;
      // Which of several classes to watch is not known yet.
      if (classes > 1 || index > 0) setting.options.observer = nullptr;
      timing.runs[own] = run_sample(grid_, samples_[own], setting);
      timing.paces[own] = pace_of(grid_, samples_[own], timing.runs[own], arch_);
    });
    for (std::size_t own = 0; own < classes; ++own) {
      if (feels_tracing(samples_[own])) continue;
      timings.back().runs[own] = timings.front().runs[own];
      timings.back().paces[own] = timings.front().paces[own];
    }
  }

  [[nodiscard]] Workload workload_of(const Timing& timing, double mhz) const {
    Workload workload = Costing(*grid_.launch, grid_.survey, arch_, &setting_.conditions.traffic, mhz)
                            .on_chip(grid_.runs, timing.paces);
    workload.blocks_at_once = variation_.blocks_at_once.value_or(workload.blocks_at_once);
    if (variation_.pieces > 1) cut_into_pieces(workload, variation_.pieces, arch_, mhz);
    return workload;
  }

  [[nodiscard]] std::vector<exec::Assumption> guesses_of(const Timing& timing) const {
    std::vector<exec::Assumption> guesses;
    for (const SmRun& run : timing.runs) guesses.insert(guesses.end(), run.guesses.begin(), run.guesses.end());
    return all_guesses(grid_, guesses);
  }

  const Grid& grid_;
  const Arch& arch_;
  const Variation& variation_;
  std::vector<PaceSample> samples_;  ///< by class
  std::vector<Op> ops_;
  SmSetting setting_;
};

}  // namespace

Prediction predict(const Grid& grid, const Conditions& conditions, const Arch& arch, const RunOptions& options,
                   const Variation& variation) {
  return Predictor(grid, conditions, arch, options, variation).predict();
}

std::vector<exec::Assumption> all_guesses(const Grid& grid, std::span<const exec::Assumption> of_run) {
  exec::Assumptions all = grid.survey.assumptions;
  for (const exec::Assumption& assumption : of_run) all.note(assumption.instruction, assumption.what);
  return all.list(grid.launch->kernel().program);
}

}  // namespace smsp::grid
