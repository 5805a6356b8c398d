#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "sass/analysis/schedule.hpp"

namespace smsp {
namespace {

constexpr int kSourceLatency = 12;  // about how long a queued instruction takes to read its sources
constexpr int kLookAhead = 256;

/// The counter that DEPBAR.LE SB2, ... names.
std::optional<std::uint8_t> counter_named_by(const Instruction& instruction) {
  if (instruction.operands.empty()) return std::nullopt;
  const std::string& name = instruction.operands.front().name;
  const bool named =
      name.size() == 3 && name.starts_with("SB") && name[2] >= '0' && name[2] < '0' + kScoreboardCounters;
  return named ? std::optional(static_cast<std::uint8_t>(name[2] - '0')) : std::nullopt;
}

/// Time is counted in instructions, which is close enough to choose between counters.
class CounterChooser {
 public:
  explicit CounterChooser(Schedule& schedule) : schedule_(schedule) {}

  void choose() {
    count_groups();
    for (int i = 0; i < schedule_.size(); ++i) {
      if (!schedule_.classes[i]->tracked) continue;
      Control& code = schedule_.codes[i];
      guard(i, dependants(i, false), code.write_counter, schedule_.classes[i]->latency);
      guard(i, dependants(i, true), code.read_counter, kSourceLatency);
    }
  }

 private:
  /// Groups of asynchronous copies go on the counter that the next DEPBAR names, which then serves nothing else.
  void count_groups() {
    std::optional<std::uint8_t> counter;
    for (int pass = 0; pass < 2; ++pass) {
      for (int i = schedule_.size() - 1; i >= 0; --i) {
        const Role role = schedule_.classes[i]->role;
        if (role == Role::depbar) counter = counter_named_by(schedule_.program.instructions[i]);
        if (!counter || schedule_.has_counters(i) || (role != Role::async_commit && role != Role::bulk_commit))
          continue;
        schedule_.codes[i].write_counter = *counter;
        reserved_[*counter] = true;
      }
    }
  }

  /// Lists the instructions that must wait for `producer`, nearest first. A queue keeps its order, so a later
  /// instruction in the same queue may overwrite a register without waiting.
  [[nodiscard]] std::vector<int> dependants(int producer, bool of_sources) const {
    std::vector<int> found;
    for (const auto edge : boost::make_iterator_range(boost::out_edges(producer, schedule_.graph))) {
      const Dependence::Kind kind = schedule_.graph[edge].kind;
      const auto later = static_cast<int>(boost::target(edge, schedule_.graph));
      const bool in_order = kind != Dependence::Kind::result && schedule_.classes[later] == schedule_.classes[producer];
      if ((kind == Dependence::Kind::source) == of_sources && !in_order && !schedule_.has_counters(later))
        found.push_back(outside_loops(producer, later));
    }
    return found;
  }

  /// A wait in a loop for what came before the loop would tie up its counter in every iteration, so it is hoisted.
  [[nodiscard]] int outside_loops(int producer, int waiter) const {
    for (int head = producer + 1; head <= std::min(waiter, producer + kLookAhead); ++head) {
      if (loop_ends_[head] < waiter) continue;
      const std::vector<int>& next = schedule_.successors[head - 1];
      const bool leads_in = head - 1 > producer && !next.empty() && next.front() == head;
      const int before = leads_in ? head - 1 : head;
      return schedule_.has_counters(before) ? waiter : before;
    }
    return waiter;
  }

  void guard(int producer, const std::vector<int>& waiters, std::uint8_t& counter, int latency) {
    if (waiters.empty()) return;
    if (!schedule_.has_counters(producer) && counter == Control::kNoCounter)
      counter = counter_with_least_false_waiting(producer, waiters.front(), latency);
    if (counter == Control::kNoCounter) return;
    done_at_[counter] = std::max(done_at_[counter], producer + latency);
    int covered = -1;  // straight code after a wait needs no second one
    for (const int waiter : waiters) {
      if (covered < 0 || !runs_straight(covered, waiter)) schedule_.codes[waiter].wait_mask |= 1U << counter;
      covered = waiter;
    }
  }

  [[nodiscard]] bool runs_straight(int from, int to) const {
    return from <= to && entries_before_[from] == entries_before_[to];
  }

  /// A wait on a scoreboard counter waits for every instruction that shares it. This picks the counter on which that
  /// sharing causes the least needless waiting.
  [[nodiscard]] std::uint8_t counter_with_least_false_waiting(int producer, int waiter, int latency) const {
    std::array<int, kScoreboardCounters> false_wait{};
    int elapsed = 1;
    for (int at = after(producer); at >= 0 && at != waiter && elapsed < kLookAhead; at = after(at), ++elapsed) {
      for (int counter = 0; counter < kScoreboardCounters; ++counter) {
        const Control& code = schedule_.codes[at];
        if ((code.wait_mask >> counter & 1) != 0)
          false_wait[counter] = std::max(false_wait[counter], latency - elapsed);
        if (code.write_counter == counter)
          false_wait[counter] = std::max(false_wait[counter], schedule_.classes[at]->latency);
      }
    }
    const auto cost = [&](int counter) {
      const int outlasts = done_at_[counter] - producer - std::max(latency, elapsed);
      return std::tuple(reserved_[counter], false_wait[counter] + std::max(outlasts, 0), done_at_[counter]);
    };
    std::uint8_t best = 0;
    for (std::uint8_t counter = 1; counter < kScoreboardCounters; ++counter) {
      if (cost(counter) < cost(best)) best = counter;
    }
    return best;
  }

  /// Returns the likely next instruction: backward branches are taken, and other branches fall through.
  [[nodiscard]] int after(int at) const {
    const std::vector<int>& next = schedule_.successors[at];
    if (next.empty()) return -1;
    return next.back() <= at ? next.back() : next.front();
  }

  /// For each instruction, how many of those up to it can be reached by a jump.
  static std::vector<int> count_entries(const Successors& successors) {
    std::vector<int> entries(successors.size());
    for (int from = 0; from < std::ssize(successors); ++from) {
      for (const int to : successors[from]) entries[to] += to == from + 1 ? 0 : 1;
    }
    std::partial_sum(entries.begin(), entries.end(), entries.begin());
    return entries;
  }

  /// For each instruction, the last one that jumps back to it, or -1.
  static std::vector<int> find_loop_ends(const Successors& successors) {
    std::vector<int> ends(successors.size(), -1);
    for (int from = 0; from < std::ssize(successors); ++from) {
      for (const int to : successors[from]) {
        if (to <= from) ends[to] = from;
      }
    }
    return ends;
  }

  Schedule& schedule_;
  std::vector<int> loop_ends_ = find_loop_ends(schedule_.successors);
  std::vector<int> entries_before_ = count_entries(schedule_.successors);
  std::array<int, kScoreboardCounters> done_at_{};
  std::array<bool, kScoreboardCounters> reserved_{};
};

}  // namespace

void choose_counters(Schedule& schedule) { CounterChooser(schedule).choose(); }

}  // namespace smsp
