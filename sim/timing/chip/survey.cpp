#include "timing/chip/survey.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_set>
#include <utility>

#include "support/ratio.hpp"
#include "timing/chip/likeness.hpp"
#include "timing/chip/recording.hpp"
#include "timing/chip/stretches.hpp"
#include "timing/chip/sweeps.hpp"
#include "timing/chip/timed_waits.hpp"

namespace smsp::grid {
namespace {

using Purpose = Recorder::Purpose;

/// In units of Walk::effort, of which a core does about a hundred million in a second.
constexpr double kSurveyEffort = 40e6;
/// For a grid that moves several times what L2 holds. The exact order of its lines decides few of its hits.
constexpr double kSurveyEffortOfStreams = 10e6;
/// However little a cluster does, its record takes time and memory.
constexpr double kLeastEffortOfCluster = 600;
/// Enough to see whether the clusters differ in their accesses, at a small part of the effort.
constexpr std::uint64_t kFirstSamples = 48;
constexpr std::uint64_t kLeastFirstSamples = 6;
constexpr std::uint64_t kSamplesForMean = 128;
constexpr std::uint64_t kMostSamples = 4096;
/// L2's steady state shows after the first wave, so the head has at least this many.
constexpr double kWavesInHead = 2.5;
/// A window of a sweep has at least this many, so that enough of its lines are sampled.
constexpr double kLeastSectorsOfWindow = 32768;
/// A grid that costs less is executed whole, even if it sweeps.
constexpr double kLeastEffortOfSweeps = 1e6;
/// The smallest share of a cluster that is executed. Less would show little but its prologue.
constexpr double kLeastDepth = 1.0 / 128;

// The most work of a sample over the least.
constexpr double kNotableWork = 1.02;
/// Below this, more samples give as good a mean as counting every cluster would.
constexpr double kWorkWorthCounting = 1.5;

template <typename Records, typename Amount>
double mean_of(const Records& records, Amount ClusterRecord::*amount) {
  double sum = 0;
  for (const ClusterRecord& record : records) sum += static_cast<double>(record.*amount);
  return sum / static_cast<double>(records.size());
}

template <typename Records>
double mean_effort(const Records& records) {
  return std::max(mean_of(records, &ClusterRecord::effort), kLeastEffortOfCluster);
}

/// The lines of the whole samples over those of their first parts.
double growth_of(const std::deque<ClusterRecord>& samples, double depth) {
  double whole = 0;
  double at_first = 0;
  for (const ClusterRecord& sample : samples) {
    std::unordered_set<std::uint64_t> lines;
    const double cut = depth * static_cast<double>(sample.serial_time);
    for (const Touch& touch : sample.touches) {
      if (touch.serial_time <= cut) lines.insert(touch.line);
    }
    at_first += static_cast<double>(lines.size());
    for (const Touch& touch : sample.touches) lines.insert(touch.line);
    whole += static_cast<double>(lines.size());
  }
  return at_first > 0 ? std::min(whole / at_first, 1 / depth) : 1 / depth;
}

class Surveyor {
 public:
  Surveyor(const PreparedLaunch& launch, const Arch& arch, std::uint64_t at_once)
      : launch_(launch),
        arch_(arch),
        at_once_(at_once),
        survey_{.clusters = launch.survey_plan().started.size(), .assumptions = launch.survey_plan().assumptions},
        recording_(launch.survey_plan(), arch, survey_.assumptions) {}

  Survey survey(bool everything) && {
    if (launch_.survey_plan().draws_tickets) {
      execute_in_turns(everything);
    } else if (everything) {
      execute_all();
    } else {
      add_first_samples();
      if (streams_through_l2(survey_.samples, survey_.clusters, arch_)) budget_ = kSurveyEffortOfStreams;
      if (!execute_start_of_sweeps()) effort_of(survey_.clusters) <= budget_ ? execute_all() : execute_parts();
    }
    survey_.runs = likeness_.runs_of(survey_);
    find_meetings();
    return std::move(survey_);
  }

 private:
  void add_samples(std::vector<ClusterRecord> records) {
    std::ranges::move(records, std::back_inserter(survey_.samples));
    std::ranges::stable_sort(survey_.samples, {}, &ClusterRecord::index);
  }

  void add_even_samples(std::uint64_t count) {
    const auto index_of = [&](std::uint64_t n) { return spread_position(n, count, survey_.clusters); };
    add_samples(recording_.execute(count, index_of, Purpose::sample));
  }

  void add_first_samples() {
    add_even_samples(1);
    const std::uint64_t most = std::min(kFirstSamples, survey_.clusters / 8 + 1);
    add_even_samples(std::clamp<std::uint64_t>(kSurveyEffort / 32 / mean_effort(survey_.samples),
                                               std::min<std::uint64_t>(most, kLeastFirstSamples), most));
    const auto is_same = [](const ClusterRecord& a, const ClusterRecord& b) { return a.index == b.index; };
    survey_.samples.erase(std::unique(survey_.samples.begin(), survey_.samples.end(), is_same), survey_.samples.end());
  }

  [[nodiscard]] double effort_of(std::uint64_t clusters) const {
    return static_cast<double>(clusters) * mean_effort(survey_.samples);
  }

  void execute_all() {
    survey_.samples.clear();
    survey_.is_counted = true;
    likeness_ = Likeness(std::nullopt);
    add_stretch(0, survey_.clusters, static_cast<double>(survey_.clusters));
  }

  /// Returns false if the grid has no sweeps, or if using them would save little. Data can make any cluster differ.
  bool execute_start_of_sweeps() {
    const exec::Plan& plan = launch_.survey_plan();
    if (effort_of(survey_.clusters) < kLeastEffortOfSweeps || plan.polls) return false;
    if (plan.follows_content && plan.buffers.may_have_read_content()) return false;
    for (const std::uint64_t window : windows_to_try()) {
      std::optional<std::vector<double>> sweeps = find_sweeps(survey_.samples, plan.starts.size(), window, arch_);
      if (!sweeps) continue;
      count_all();
      if (samples_hide_differences(kWorkWorthCounting)) return false;
      if (samples_hide_differences(kNotableWork)) add_even_samples(kSamplesForMean);
      survey_.sweeps = std::move(*sweeps);
      // The second window stands for all later ones.
      const auto index_of = [](std::uint64_t n) { return n; };
      survey_.stretches.push_back({0, survey_.clusters, 2 * window, survey_.clusters,
                                   recording_.execute(2 * window, index_of, Purpose::touches)});
      sample_lacking_ways(budget_ / effort_of(1));
      return true;
    }
    return false;
  }

  /// From a cluster on each SM up to a wave. Clusters that crowd each other out of L2 need the whole wave to show that.
  [[nodiscard]] std::vector<std::uint64_t> windows_to_try() const {
    constexpr double kShareOfL2 = 0.25;
    const double sectors = mean_of(survey_.samples, &ClusterRecord::sectors);
    const bool is_crowded = static_cast<double>(at_once_) * sectors * exec::kSectorBytes >
                            kShareOfL2 * static_cast<double>(arch_.memory.l2_bytes);
    std::vector<std::uint64_t> windows;
    for (std::uint64_t window = arch_.sms; !is_crowded && window < at_once_; window *= 2) {
      if (static_cast<double>(window) * sectors >= kLeastSectorsOfWindow) windows.push_back(window);
    }
    windows.push_back(at_once_);
    std::erase_if(windows, [&](std::uint64_t window) {
      return survey_.clusters < std::max(4 * window, 2 * at_once_) || effort_of(2 * window) > kSurveyEffort;
    });
    return windows;
  }

  void count_all() {
    if (std::exchange(has_tried_census_, true)) return;
    std::optional<std::vector<CountedRun>> census = count_work(launch_, samples_differ_in_work(kWorkWorthCounting));
    survey_.is_counted = census.has_value();
    likeness_ = Likeness(std::move(census));
  }

  void sample_lacking_ways(double affordable) {
    const std::vector<std::uint64_t> lacking =
        likeness_.clusters_to_sample(survey_, static_cast<std::size_t>(std::min(affordable / 4, 256.0)));
    add_samples(recording_.execute(
        lacking.size(), [&](std::uint64_t n) { return lacking[n]; }, Purpose::sample));
  }

  void execute_in_turns(bool everything) {
    const std::uint64_t clusters = survey_.clusters;
    std::vector<ClusterRecord> head =
        recording_.execute_in_turns(at_once_, everything ? std::numeric_limits<double>::max() : kSurveyEffort);
    if (head.size() < clusters) {
      const std::uint64_t most = std::min(kMostSamples, clusters - head.size());
      const auto count = std::clamp<std::uint64_t>(kSurveyEffort / 4 / mean_effort(head), 1, most);
      add_samples(recording_.sample_in_turns(count, head.size(), clusters));
      survey_.is_counted = false;
    }
    survey_.stretches.push_back({0, clusters, head.size(), clusters, std::move(head)});
  }

  void execute_parts() {
    double affordable = budget_ / mean_effort(survey_.samples);
    const double least_head =
        std::min(kWavesInHead * static_cast<double>(at_once_), static_cast<double>(survey_.clusters));
    std::vector<std::uint64_t> starts = {0};
    if (affordable > 4 * least_head) {
      starts = starts_of_stretches(survey_.samples, [&](std::uint64_t cluster) {
        return std::move(recording_
                             .execute(
                                 1, [&](std::uint64_t /*n*/) { return cluster; }, Purpose::sample)
                             .front());
      });
    }
    count_all();
    if (samples_hide_differences(kNotableWork)) {
      affordable /= 2;
      add_even_samples(std::clamp<std::uint64_t>(affordable, 1, kMostSamples));
    }
    survey_.depth = std::clamp(affordable / least_head, kLeastDepth, 1.0);
    if (survey_.depth < 1) survey_.growth = growth_of(survey_.samples, survey_.depth);
    const double each = affordable / survey_.depth / static_cast<double>(starts.size());
    starts.push_back(survey_.clusters);
    for (std::size_t index = 1; index < starts.size(); ++index) add_stretch(starts[index - 1], starts[index], each);
    sample_lacking_ways(affordable);
  }

  [[nodiscard]] bool samples_differ_in_work(double factor) const {
    const auto instructions_of = [](const ClusterRecord& record) {
      return static_cast<double>(record.work.instructions);
    };
    const auto [least, most] = std::ranges::minmax_element(survey_.samples, {}, instructions_of);
    return instructions_of(*most) > factor * instructions_of(*least);
  }

  /// Whether they differ in more than the census knows: in their accesses, or by that factor in their work.
  [[nodiscard]] bool samples_hide_differences(double in_work) const {
    constexpr double kNotableCost = 1.25;
    if (!survey_.is_counted && samples_differ_in_work(in_work)) return true;
    for (const ClusterRecord& one : survey_.samples) {
      for (const ClusterRecord& other : survey_.samples) {
        const auto is_more = [&](std::int64_t ClusterRecord::*cost) {
          return static_cast<double>(one.*cost) > kNotableCost * static_cast<double>(other.*cost);
        };
        if ((one.work == other.work || !survey_.is_counted) &&
            (is_more(&ClusterRecord::sectors) || is_more(&ClusterRecord::conflicts))) {
          return true;
        }
      }
    }
    return false;
  }

  /// Executes about `affordable` of its clusters. Only the last stretch has a tail, which shows what stays in L2.
  void add_stretch(std::uint64_t first, std::uint64_t end, double affordable) {
    const auto count = static_cast<std::uint64_t>(std::clamp(affordable, 1.0, static_cast<double>(end - first)));
    const auto least_head = static_cast<std::uint64_t>(kWavesInHead * static_cast<double>(at_once_));
    const bool has_tail = end == survey_.clusters && count < end - first;
    const std::uint64_t head = has_tail ? std::min(std::max(least_head, count * 2 / 3), count) : count;
    const std::uint64_t tail = end - (count - head);
    std::uint64_t most_steps = kMostStepsOfCluster;
    if (survey_.depth < 1) {
      const ClusterRecord& longest = *std::ranges::max_element(survey_.samples, {}, &ClusterRecord::steps);
      most_steps = static_cast<std::uint64_t>(survey_.depth * static_cast<double>(longest.steps)) + 1;
    }
    const auto index_of = [&](std::uint64_t n) { return n < head ? first + n : tail + n - head; };
    survey_.stretches.push_back(
        {first, end, first + head, tail, recording_.execute(count, index_of, Purpose::touches, most_steps)});
  }

  void find_meetings() {
    std::vector<ClusterRecord*> neighbours;
    std::vector<ClusterRecord*> samples;
    for (Stretch& stretch : survey_.stretches) {
      for (ClusterRecord& record : stretch.with_touches) {
        if (survey_.depth == 1) neighbours.push_back(&record);
      }
    }
    for (ClusterRecord& record : survey_.samples) samples.push_back(&record);
    survey_.contention = contention_of(neighbours, samples, at_once_, arch_.chip);
    find_waits(neighbours, samples, survey_.clusters <= at_once_, arch_);

    neighbours.insert(neighbours.end(), samples.begin(), samples.end());
    find_timed_waits(launch_, neighbours);
    for (ClusterRecord* record : neighbours) {
      const Meetings all = std::move(record->meetings);
      for (const std::uint32_t branch : all.timed_polls)
        survey_.assumptions.retract(branch, exec::Assumed::polled_once);
      record->meetings = {
          .passes = all.passes, .successes = all.successes, .keeps_extremes = all.keeps_extremes, .marks = all.marks};
    }
  }

  const PreparedLaunch& launch_;
  const Arch& arch_;
  std::uint64_t at_once_;
  Survey survey_;
  Recording recording_;
  Likeness likeness_{std::nullopt};
  double budget_ = kSurveyEffort;
  bool has_tried_census_ = false;
};

}  // namespace

std::uint32_t Survey::stretch_of(std::uint64_t cluster) const {
  return std::ranges::upper_bound(stretches, cluster, {}, &Stretch::end) - stretches.begin();
}

const ClusterRecord* Survey::touches_of(std::uint64_t cluster) const {
  const Stretch& stretch = stretches[stretch_of(cluster)];
  if (cluster < stretch.head_end) return &stretch.with_touches[cluster - stretch.first];
  return cluster >= stretch.tail ? &stretch.with_touches[stretch.with_touches.size() - (stretch.end - cluster)]
                                 : nullptr;
}

Survey survey_grid(const PreparedLaunch& launch, const Arch& arch, std::uint64_t at_once, bool everything) {
  return Surveyor(launch, arch, at_once).survey(everything);
}

}  // namespace smsp::grid
