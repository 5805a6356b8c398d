#include "timing/chip/survey.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>
#include <numeric>
#include <queue>

#include "exec/launch/walk.hpp"
#include "support/parallel.hpp"

namespace smsp::grid {
namespace {

using exec::Walk;

/// In units of Walk::effort, of which a core does about a hundred million in a second.
constexpr double kSurveyEffort = 60e6;
/// A cluster that is longer than this is left to the model, which knows whether it ever ends.
constexpr std::uint64_t kMostStepsOfCluster = 20'000'000;
/// Enough to see whether the clusters differ in their work, at a small part of the effort.
constexpr std::uint64_t kFirstSamples = 24;
/// L2's steady state shows after the first wave, so the head has at least this many.
constexpr double kWavesInHead = 2.5;
/// The smallest share of a cluster that is executed. Less would show little but its prologue.
constexpr double kLeastDepth = 1.0 / 128;

bool is_sampled(std::uint64_t line) { return line == sampled_line(line / kLineSampling); }

/// Executes one cluster, and keeps its record.
class Recorder {
 public:
  Recorder(exec::Execution& execution, const Chip& chip, std::uint64_t index, exec::TicketCounters& counters,
           bool in_turns)
      : plan_(execution.plan),
        slice_lines_(chip.slice_lines),
        record_{index},
        walk(
            execution, index, exec::Tickets(counters), [this](const exec::Touched& touched) { note(touched); },
            in_turns) {}

  ClusterRecord finish(Walk::State state) {
    for (const Walk::BlockWork& block : walk.blocks()) {
      record_.work.add(block.sum);
      if (block.sum.instructions > record_.heaviest_block.instructions) record_.heaviest_block = block.sum;
    }
    record_.serial_time = walk.serial_time();
    record_.steps = walk.steps();
    record_.effort = walk.effort();
    record_.whole = state == Walk::State::ended;
    record_.tickets = walk.tickets();
    record_.touches.shrink_to_fit();
    return std::move(record_);
  }

 private:
  void note_update(const exec::Touched& touched) {
    // A cluster that updates more slices than this spreads its atomics too widely to make a hot spot.
    constexpr std::size_t kMostSlices = 16;
    std::vector<Updates>& updates = record_.updates;
    const std::uint32_t lanes =
        touched.bytes / std::max<std::uint32_t>(plan_.stop_at(touched.instruction).effect.shape.bytes, 1);
    const bool has_one_address = touched.lines.size() == 1 && (lanes == 1 || touched.bytes > exec::kSectorBytes) &&
                                 std::has_single_bit(static_cast<unsigned>(touched.lines.front().sectors));
    const bool is_float = std::ranges::any_of(
        plan_.program.instructions[touched.instruction].modifiers,
        [](const std::string& modifier) { return modifier.starts_with('F') || modifier.starts_with("BF"); });
    const auto counted = !has_one_address ? &Updates::lines : is_float ? &Updates::floats : &Updates::integers;
    for (const LineAccess line : touched.lines) {
      auto entry = std::ranges::find(updates, line.line / slice_lines_, &Updates::slice);
      if (entry == updates.end() && updates.size() == kMostSlices) continue;
      if (entry == updates.end()) entry = updates.insert(entry, {line.line / slice_lines_});
      (*entry).*counted += has_one_address ? lanes : 1;
    }
  }

  void note(const exec::Touched& touched) {
    if (plan_.kernel.roles[touched.instruction] == Role::global_atomic) note_update(touched);
    const std::size_t first = record_.touches.size();
    int sectors = 0;
    for (const LineAccess line : touched.lines) {
      sectors += std::popcount(static_cast<unsigned>(line.sectors));
      if (!is_sampled(line.line)) continue;
      record_.touches.push_back({line.line, static_cast<float>(touched.serial_time), touched.instruction,
                                 static_cast<std::uint8_t>(line.sectors), 0, static_cast<std::uint8_t>(touched.rank),
                                 static_cast<std::uint8_t>(touched.receivers)});
    }
    record_.sectors += sectors;
    if (touched.stores) record_.stored_sectors += sectors;
    // An access that fills most of its sectors is dense but misaligned, and its neighbours fill the rest.
    const int bytes = 2 * touched.bytes > std::uint64_t{exec::kSectorBytes} * sectors
                          ? exec::kSectorBytes
                          : (touched.bytes + sectors - 1) / sectors;
    for (Touch& touch : std::span(record_.touches).subspan(first)) touch.bytes_per_sector = bytes;
  }

  const exec::Plan& plan_;
  std::uint64_t slice_lines_;
  ClusterRecord record_;

 public:
  Walk walk;
};

class Surveyor {
 public:
  Surveyor(const PreparedLaunch& launch, const Chip& chip, std::uint64_t at_once)
      : plan_(launch.survey_plan()),
        chip_(chip),
        at_once_(at_once),
        survey_{.clusters = plan_.shape.grid_in_clusters().size(), .assumptions = plan_.assumptions} {}

  Survey survey(bool everything) && {
    const std::uint64_t clusters = survey_.clusters;
    if (plan_.draws_tickets) {
      survey_.with_touches = execute_in_turns(everything);
      survey_.head = survey_.with_touches.size();
      survey_.tail = clusters;
    } else {
      add_samples(1);
      const auto first_effort = static_cast<double>(survey_.samples.front().effort);
      add_samples(
          std::clamp<std::uint64_t>(kSurveyEffort / 8 / first_effort, 1, std::min(kFirstSamples, clusters / 8 + 1)));
      choose_head_and_tail(everything);
      execute_head_and_tail();
    }
    return std::move(survey_);
  }

 private:
  /// On all cores. `index_of` gives the n-th cluster to execute.
  template <typename IndexOf>
  std::vector<ClusterRecord> execute(std::uint64_t count, std::uint64_t most_steps, IndexOf index_of) {
    constexpr std::uint64_t kParts = 64;
    const std::uint64_t parts = std::min(count, kParts);
    std::vector<ClusterRecord> records(count);
    std::mutex mutex;
    for_each_index(parts, [&](std::size_t part) {
      exec::Execution execution(plan_);
      exec::TicketCounters unused;
      for (std::uint64_t n = count * part / parts; n < count * (part + 1) / parts; ++n) {
        Recorder recorder(execution, chip_, index_of(n), unused, false);
        records[n] = recorder.finish(recorder.walk.proceed(most_steps));
      }
      const std::scoped_lock lock(mutex);
      survey_.assumptions.merge(execution.assumptions);
    });
    return records;
  }

  /// One from each of `count` equal parts of the grid, at a position that no regular pattern of work can hide from.
  void add_samples(std::uint64_t count) {
    const auto index_of = [&](std::uint64_t n) {
      const double position =
          (static_cast<double>(n) + std::fmod(0.5 + static_cast<double>(n) * std::numbers::phi, 1)) /
          static_cast<double>(count);
      return std::min(static_cast<std::uint64_t>(position * static_cast<double>(survey_.clusters)),
                      survey_.clusters - 1);
    };
    for (ClusterRecord& record : execute(count, kMostStepsOfCluster, index_of))
      survey_.samples.push_back(std::move(record));
    std::ranges::stable_sort(survey_.samples, {}, &ClusterRecord::index);
  }

  [[nodiscard]] double mean_effort() const {
    double sum = 0;
    for (const ClusterRecord& record : survey_.samples) sum += static_cast<double>(record.effort);
    return sum / static_cast<double>(survey_.samples.size());
  }

  void choose_head_and_tail(bool everything) {
    const std::uint64_t clusters = survey_.clusters;
    double affordable = kSurveyEffort / mean_effort();
    survey_.head = survey_.tail = clusters;
    if (everything || affordable >= static_cast<double>(clusters)) return;

    const auto [least, most] = std::ranges::minmax_element(
        survey_.samples, {}, [](const ClusterRecord& record) { return record.work.instructions; });
    if (least->work.instructions != most->work.instructions) {
      affordable /= 2;
      add_samples(std::max<std::uint64_t>(affordable, 1));
    }
    const double least_head = std::min(kWavesInHead * static_cast<double>(at_once_), static_cast<double>(clusters));
    survey_.depth = std::clamp(affordable / least_head, kLeastDepth, 1.0);
    const auto count = std::clamp<std::uint64_t>(affordable / survey_.depth, 1, clusters);
    survey_.head = std::min<std::uint64_t>(std::max<std::uint64_t>(least_head, count * 2 / 3), count);
    survey_.tail = clusters - (count - survey_.head);
  }

  void execute_head_and_tail() {
    std::uint64_t most_steps = kMostStepsOfCluster;
    if (survey_.depth < 1) {
      const ClusterRecord& longest = *std::ranges::max_element(survey_.samples, {}, &ClusterRecord::steps);
      most_steps = static_cast<std::uint64_t>(survey_.depth * static_cast<double>(longest.steps)) + 1;
    }
    survey_.with_touches = execute(survey_.head + survey_.clusters - survey_.tail, most_steps, [&](std::uint64_t n) {
      return n < survey_.head ? n : n - survey_.head + survey_.tail;
    });
  }

  /// The clusters that are resident together take turns, the one with the earliest serial time first, so that tickets
  /// go out in about the order in which the GPU would hand them out. It stops admitting clusters when the effort is
  /// spent.
  std::vector<ClusterRecord> execute_in_turns(bool everything) {
    struct Running {
      std::int64_t start = 0;
      std::unique_ptr<Recorder> recorder;
    };
    using Turn = std::pair<std::int64_t, std::size_t>;
    exec::Execution execution(plan_);
    exec::TicketCounters counters;
    std::vector<ClusterRecord> records;
    std::vector<Running> running(std::min(at_once_, survey_.clusters));
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
    for (std::size_t slot = 0; slot < running.size(); ++slot) turns.emplace(0, slot);
    double effort = 0;
    while (!turns.empty()) {
      const auto [now, slot] = turns.top();
      turns.pop();
      auto& [start, recorder] = running[slot];
      if (!recorder) {
        const bool spent = !everything && effort > 2 * kSurveyEffort && records.size() >= running.size();
        if (spent || records.size() == survey_.clusters) continue;
        start = now;
        recorder = std::make_unique<Recorder>(execution, chip_, records.size(), counters, true);
        records.emplace_back();
      }
      const Walk::State state = recorder->walk.proceed(kMostStepsOfCluster);
      turns.emplace(start + recorder->walk.serial_time(), slot);
      if (state == Walk::State::wants_ticket) continue;
      ClusterRecord record = std::exchange(recorder, nullptr)->finish(state);
      effort += static_cast<double>(record.effort);
      records[record.index] = std::move(record);
    }
    survey_.assumptions.merge(execution.assumptions);
    return records;
  }

  const exec::Plan& plan_;
  const Chip& chip_;
  std::uint64_t at_once_;
  Survey survey_;
};

}  // namespace

const ClusterRecord* Survey::touches_of(std::uint64_t cluster) const {
  if (cluster < head) return &with_touches[cluster];
  return cluster >= tail ? &with_touches[cluster - tail + head] : nullptr;
}

const ClusterRecord& Survey::work_of(std::uint64_t cluster) const {
  const ClusterRecord* own = touches_of(cluster);
  if (own != nullptr && (own->whole || depth == 1)) return *own;
  if (samples.empty()) return with_touches[cluster % head];
  const auto after = std::ranges::lower_bound(samples, cluster, {}, &ClusterRecord::index);
  if (after == samples.begin()) return *after;
  return after == samples.end() || cluster - after[-1].index <= after->index - cluster ? after[-1] : *after;
}

Survey survey_grid(const PreparedLaunch& launch, const Chip& chip, std::uint64_t at_once, bool everything) {
  return Surveyor(launch, chip, at_once).survey(everything);
}

}  // namespace smsp::grid
