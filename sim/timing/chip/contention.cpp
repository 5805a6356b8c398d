#include "timing/chip/contention.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_map>

#include "support/ratio.hpp"

namespace smsp::grid {
namespace {

using Records = std::span<ClusterRecord* const>;

/// Sums amounts by their place, and finds the largest sum.
class Heap {
 public:
  /// With `only_shared`, a place's largest amount is left out, so that one which a single cluster uses counts nothing.
  explicit Heap(bool only_shared) : only_shared_(only_shared) {}

  void add(std::uint64_t place, double amount) {
    auto& [sum, largest] = places_[place];
    sum += amount;
    largest = std::max(largest, amount);
    highest_ = std::max(highest_, sum - (only_shared_ ? largest : 0));
  }
  [[nodiscard]] double highest() const { return highest_; }

 private:
  bool only_shared_;
  std::unordered_map<std::uint64_t, std::pair<double, double>> places_;
  double highest_ = 0;
};

struct Concentration {
  double cycles = 0;
  double on_busiest_slice = 0;
  double successes = 0;
  double on_busiest_word = 0;

  /// A place that only one of a few scattered clusters uses is its own, and says nothing about the others.
  void add(Records together, bool are_scattered, const Chip& chip) {
    Heap slices(are_scattered);
    Heap sectors(are_scattered);
    Heap words(are_scattered);
    for (const ClusterRecord* record : together) {
      const Meetings& meetings = record->meetings;
      cycles += meetings.passes.cycles(chip);
      successes += meetings.successes;
      for (std::size_t slice = 0; slice < meetings.cycles_by_slice.size(); ++slice) {
        if (meetings.cycles_by_slice[slice] > 0) slices.add(slice, meetings.cycles_by_slice[slice]);
      }
      for (const auto& [sector, amount] : meetings.chains_by_sector) sectors.add(sector, amount);
      for (const auto& [word, amount] : meetings.successes_by_word) words.add(word, amount);
    }
    const double whole = are_scattered && together.size() > 1 ? ratio(together.size(), together.size() - 1) : 1;
    on_busiest_slice += whole * (slices.highest() + sectors.highest());
    // A word that has one success has no retry.
    on_busiest_word += words.highest() > 1 ? whole * words.highest() : 0;
  }
};

/// Where in its run a cluster is at that serial time. The run begins with the wait for its place to come free.
float position_of(std::int64_t time, const ClusterRecord& record, const Arch& arch) {
  const int turnaround = arch.front.launch.turnaround;
  return static_cast<float>(std::clamp(ratio(turnaround + time, turnaround + record.serial_time), 0.0, 1.0));
}

class WaitFinder {
 public:
  WaitFinder(Records neighbours, bool all_are_resident, const Arch& arch)
      : arch_(arch), barrier_size_(all_are_resident ? neighbours.size() : 0) {
    for (const ClusterRecord* record : neighbours) {
      for (const FlagAccess& signal : record->meetings.signals) {
        setters_[signal.address][record->index].push_back(position_of(signal.time, *record, arch));
      }
    }
  }

  /// A warp's n-th poll of a word waits for the setter's n-th signal there.
  void add_waits(ClusterRecord& record) const {
    std::map<std::pair<int, std::uint64_t>, std::size_t> earlier_polls;
    std::set<std::pair<std::uint64_t, std::size_t>> awaited;
    for (const FlagAccess& poll : record.meetings.polls) {
      const std::size_t nth = earlier_polls[{poll.warp, poll.address}]++;
      const auto word = setters_.find(poll.address);
      if (word == setters_.end() || !awaited.emplace(poll.address, nth).second) continue;
      const float at = position_of(poll.time, record, arch_);
      const Setters& setters = word->second;
      const auto own = setters.lower_bound(record.index);
      const bool is_barrier = setters.size() == barrier_size_ && own->second.front() <= at;
      if (is_barrier || own != setters.begin()) record.meetings.timed_polls.insert(poll.branch);
      if (is_barrier) {
        record.meetings.marks.push_back({at, Mark::Kind::grid_barrier});
      } else if (own != setters.begin()) {
        const auto& [setter, signals] = *std::prev(own);
        record.meetings.marks.push_back({at, Mark::Kind::wait, static_cast<std::uint32_t>(record.index - setter),
                                         signals[std::min(nth, signals.size() - 1)]});
      }
    }
  }

 private:
  using Setters = std::map<std::uint64_t, std::vector<float>>;  ///< by cluster: where in its run it signals

  const Arch& arch_;
  std::size_t barrier_size_;
  std::unordered_map<std::uint64_t, Setters> setters_;  ///< by word
};

/// A block that goes on much longer after its ticket than all others of its counter finishes their common job, as in a
/// reduction. It has the last ticket, so it cannot go on before they have drawn theirs.
void add_waits_of_last_blocks(Records neighbours, const Arch& arch) {
  std::map<std::uint64_t, std::vector<ClusterRecord*>> by_counter;
  for (ClusterRecord* record : neighbours) {
    if (record->meetings.last_draw) by_counter[record->meetings.last_draw->address].push_back(record);
  }
  const auto after_draw = [](const ClusterRecord* each) { return each->serial_time - each->meetings.last_draw->time; };
  const auto draws_at = [&](const ClusterRecord* each) {
    return position_of(each->meetings.last_draw->time, *each, arch);
  };
  for (auto& [counter, drawers] : by_counter) {
    std::ranges::stable_sort(drawers, std::greater<>(), after_draw);
    if (drawers.size() < 2 || after_draw(drawers[0]) <= 2 * after_draw(drawers[1])) continue;
    ClusterRecord* const last = drawers.front();
    for (ClusterRecord* other : drawers) {
      if (other->index >= last->index) continue;
      const auto back = static_cast<std::uint32_t>(last->index - other->index);
      other->meetings.marks.push_back({draws_at(other), Mark::Kind::signal});
      last->meetings.marks.push_back({draws_at(last), Mark::Kind::wait, back, draws_at(other)});
    }
  }
}

void add_own_marks(ClusterRecord& record, bool with_signals, const Arch& arch) {
  Meetings& meetings = record.meetings;
  const auto add = [&](std::int64_t time, Mark::Kind kind) {
    meetings.marks.push_back({position_of(time, record, arch), kind});
  };
  std::set<std::int64_t> signal_times;
  for (const FlagAccess& signal : meetings.signals) {
    if (with_signals && signal_times.insert(signal.time).second) add(signal.time, Mark::Kind::signal);
  }
  if (meetings.starts_dependents) add(*meetings.starts_dependents, Mark::Kind::starts_dependents);
  if (meetings.awaits_dependency) add(*meetings.awaits_dependency, Mark::Kind::awaits_dependency);
  std::ranges::sort(meetings.marks, {}, [](const Mark& mark) { return std::tuple(mark.at, mark.kind, mark.back); });
}

}  // namespace

Contention contention_of(Records neighbours, Records samples, std::uint64_t at_once, const Chip& chip) {
  Concentration sums;
  for (std::size_t first = 0; first < neighbours.size(); first += at_once) {
    // What is left over joins the last whole wave, where it would look more concentrated by itself.
    const bool is_last = first + 2 * at_once > neighbours.size();
    sums.add(neighbours.subspan(first, is_last ? std::dynamic_extent : at_once), false, chip);
    if (is_last) break;
  }
  if (sums.cycles == 0) sums.add(samples, true, chip);
  Contention contention{ratio(sums.on_busiest_slice, sums.cycles), ratio(sums.on_busiest_word, sums.successes)};
  double most_cycles = 0;
  for (const Records records : {neighbours, samples}) {
    for (const ClusterRecord* record : records) {
      const Meetings& meetings = record->meetings;
      if (meetings.passes.cycles(chip) <= most_cycles) continue;
      most_cycles = meetings.passes.cycles(chip);
      contention.busiest_atomic = meetings.busiest_atomic;
      contention.locked_cycles = ratio(meetings.locked_cycles, meetings.successes);
      contention.fences_under_lock = meetings.fences_under_lock;
    }
  }
  return contention;
}

void find_waits(Records neighbours, Records samples, bool all_are_resident, const Arch& arch) {
  const WaitFinder finder(neighbours, all_are_resident, arch);
  add_waits_of_last_blocks(neighbours, arch);
  bool any_waits = false;
  for (ClusterRecord* record : neighbours) {
    finder.add_waits(*record);
    any_waits |= !record->meetings.marks.empty();
  }
  for (ClusterRecord* sample : any_waits ? samples : Records()) {
    const auto after = std::ranges::upper_bound(neighbours, sample->index, {}, &ClusterRecord::index);
    sample->meetings.marks = (after == neighbours.begin() ? *after : after[-1])->meetings.marks;
  }
  for (const Records records : {neighbours, samples}) {
    for (ClusterRecord* record : records) add_own_marks(*record, any_waits, arch);
  }
}

}  // namespace smsp::grid
