#include "timing/chip/prediction.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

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
    setting_.clock_share = clock_for(cycles_of_first_guess()) / arch.clock_mhz;
  }

  Prediction predict() {
    const bool is_traced = variation_.traced && tracing_matters();
    std::vector<Timing> timings = {{is_traced && (variation_.only_duration || waits_for_device_memory())}};
    if (timings.front().traced != is_traced) timings.push_back({true});
    if (guess_of_clock_matters()) guess_clock_again();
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

  [[nodiscard]] double device_memory_cycles() const {
    const Traffic& traffic = setting_.conditions.traffic;
    return (traffic.device_read_bytes + traffic.device_write_bytes) / arch_.memory.outer.device_bytes;
  }

  /// The cycle model needs a clock before there is a load. This takes the tensor pipes or device memory to be nearly
  /// always busy, or under a power limit the schedulers.
  [[nodiscard]] double cycles_of_first_guess() const {
    const Work& work = grid_.total_work;
    const bool is_limited = arch_.chip.power.watts > 0;
    const std::int64_t busiest = std::max(work.tensor_cycles, is_limited ? work.instructions : 0);
    const double cycles = static_cast<double>(busiest) / arch_.sub_partitions / grid_.schedule.busy_sms();
    // The power limit itself counts the time of device memory, which a lower clock does not stretch.
    return std::max(arch_.chip.droop.first_guess_percent / 100.0 * cycles, is_limited ? 1 : device_memory_cycles());
  }

  /// Under a power limit the clock may lie anywhere above the first guess, and the cycles of device memory follow it.
  [[nodiscard]] bool guess_of_clock_matters() const {
    constexpr double kTolerated = 0.03;
    const double memory_share = std::min(device_memory_cycles() * setting_.clock_share / cycles_of_first_guess(), 1.0);
    return arch_.chip.power.watts > 0 && arch_.chip.fixed_clock_mhz == 0 &&
           memory_share * (1 / setting_.clock_share - 1) > kTolerated;
  }

  void guess_clock_again() {
    Observer* const observer = std::exchange(setting_.options.observer, nullptr);
    Timing trial;
    time_classes({&trial, 1});
    const double guessed_mhz = setting_.clock_share * arch_.clock_mhz;
    const Activity at_guess(grid_, workload_of(trial, guessed_mhz), arch_);
    setting_.clock_share = clock_for(at_guess.longest_active_microseconds() * guessed_mhz) / arch_.clock_mhz;
    setting_.options.observer = observer;
  }

  /// A profiler that times a launch delays each block after the first wave, and one that counts its cycles does not.
  [[nodiscard]] bool tracing_matters() const {
    const double waves = static_cast<double>(grid_.survey.clusters) / static_cast<double>(grid_.clusters_at_once);
    return arch_.front.launch.traced_turnaround * (std::ceil(waves) - 1) > kNotable * grid_.schedule.end;
  }

  /// Device memory then sets the cycles with or without a profiler, so one run gives both.
  [[nodiscard]] bool waits_for_device_memory() const { return device_memory_cycles() > grid_.schedule.end; }

  /// Long blocks do not feel a profiler's delay.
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
      timing.paces[own] = pace_of(grid_, samples_[own], timing.runs[own], setting);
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
