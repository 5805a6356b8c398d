#include "study/running/durations.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "exec/launch/deadlock.hpp"
#include "study/commands/examine.hpp"
#include "study/running/stored_duration.hpp"
#include "study/scenario/launches.hpp"
#include "study/wording/guesses.hpp"
#include "study/wording/launch_verdict.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::size_t kLongestHistory = 4;
constexpr std::size_t kMostRemembered = 64;
constexpr std::size_t kMostGrids = 256;
/// Stands in a history for a work that has run before, though not lately.
constexpr std::size_t kLongAgo = ~std::size_t{0};

void move_to_back(std::vector<std::size_t>& works, std::size_t work) {
  std::erase(works, work);
  works.push_back(work);
  if (works.size() > kMostRemembered) works.erase(works.begin());
}

/// Whether a launch would take about as long in both.
bool are_alike(const grid::Conditions& first, const grid::Conditions& second) {
  constexpr double kNotable = 0.02;
  const grid::Traffic& one = first.traffic;
  const grid::Traffic& other = second.traffic;
  const double difference = std::abs(one.device_read_bytes - other.device_read_bytes) +
                            std::abs(one.device_write_bytes - other.device_write_bytes);
  return first.cold_code == second.cold_code && first.follows_like_load == second.follows_like_load &&
         difference <= kNotable * (one.device_read_bytes + one.device_write_bytes);
}

void leave_in_l2(const MemoryTransfer& transfer, grid::L2Cache& l2) {
  const std::span buffers(transfer.buffers);
  const std::size_t written = transfer.to == MemoryTransfer::Side::device && !buffers.empty() ? 1 : 0;
  pass_through_l2(buffers.first(buffers.size() - written), l2);
  pass_through_l2(buffers.last(written), l2, grid::L2Cache::Use::write);
}

template <class Step>
std::optional<std::string> failure_of(Step step) {
  try {
    step();
    return std::nullopt;
  } catch (const exec::Deadlock& deadlock) {
    return describe_deadlock(deadlock);
  } catch (const InputError& error) {
    return error.message();
  }
}

}  // namespace

void Durations::make_grids(std::span<const std::size_t> works) {
  std::set<Known*> lacking;
  for (const std::size_t work : works) {
    Known& known = works_.at(work);
    if (std::holds_alternative<record::KernelWork>(known.work) && !known.grid && !known.failure) lacking.insert(&known);
  }
  const std::vector<Known*> list(lacking.begin(), lacking.end());
  grids_ += list.size();
  for_each_index(list.size(), [&](std::size_t index) {
    Known& known = *list[index];
    const auto& launch = std::get<record::KernelWork>(known.work);
    known.failure = failure_of([&] {
      if (launch.unreadable) throw InputError(*launch.unreadable);
      known.grid = execute_grid(launch.code, launch.launch, arch_, false);
    });
  });
}

Durations::History Durations::history_of(std::size_t work) const {
  History history = {work};
  for (auto earlier = latest_.rbegin(); earlier != latest_.rend() && history.size() <= kLongestHistory; ++earlier) {
    history.push_back(*earlier);
    if (*earlier == work) return history;
  }
  if (works_[work].has_run) history.push_back(kLongAgo);
  return history;
}

std::string Durations::key_of(const History& history) const {
  std::string key;
  for (const std::size_t work : history) key += work == kLongAgo ? "long ago" : works_[work].hash;
  return key;
}

bool Durations::is_new(const History& history) {
  Known& known = works_[history.front()];
  if (!std::holds_alternative<record::KernelWork>(known.work) || known.failure) return false;
  if (!by_history_.try_emplace(history).second) return false;
  std::optional<Duration> stored = stored_duration(key_of(history));
  if (!stored) return true;
  stored->work = history.front();
  by_history_[history] = &known.recalled.try_emplace(stored->load->microseconds, *stored).first->second;
  return false;
}

void Durations::catch_up_l2() {
  make_grids(not_in_l2_);
  for (const std::size_t work : std::exchange(not_in_l2_, {})) {
    const Known& known = works_[work];
    if (known.grid) pass_through_l2(known.grid->requests, l2_);
    if (const auto* transfer = std::get_if<MemoryTransfer>(&known.work)) leave_in_l2(*transfer, l2_);
    if (const auto* call = std::get_if<LibraryCall>(&known.work)) pass_through_l2(call->buffers, l2_);
  }
}

grid::Conditions Durations::conditions_of(const Known& known) {
  catch_up_l2();
  return next_conditions(*known.grid, known.grid.get(), false, l2_, arch_);
}

const Duration* Durations::find_duration(const History& history, std::vector<Duration*>& fresh) {
  const std::size_t work = history.front();
  Known& known = works_[work];
  const bool is_launch = std::holds_alternative<record::KernelWork>(known.work);
  if (is_launch && !known.failure) {
    const Duration*& found = by_history_[history];
    if (found != nullptr) {
      move_to_back(not_in_l2_, work);
      return found;
    }
    make_grids({&work, 1});
    const grid::Conditions conditions = conditions_of(known);
    const auto alike = std::ranges::find_if(
        known.durations, [&](const Duration& other) { return are_alike(other.conditions, conditions); });
    if (alike != known.durations.end()) return found = &*alike;
    return found = fresh.emplace_back(&known.durations.emplace_back(Duration{.work = work, .conditions = conditions}));
  }
  if (known.durations.empty()) {
    Duration& duration = known.durations.emplace_back(Duration{.work = work, .failure = known.failure});
    if (const auto* transfer = std::get_if<MemoryTransfer>(&known.work)) duration.load = load_of(*transfer, arch_);
    if (const auto* call = std::get_if<LibraryCall>(&known.work)) duration.load = load_of(*call, arch_);
  }
  move_to_back(not_in_l2_, work);
  return &known.durations.front();
}

Scenario Durations::scenario_of(const Duration& duration) const {
  const Known& known = works_[duration.work];
  const auto& launch = std::get<record::KernelWork>(known.work);
  Scenario scenario{.arch = arch_};
  scenario.subjects.push_back({.kernel = {launch.code->program, launch.launch},
                               .name = demangled(launch.kernel),
                               .grid = known.grid,
                               .conditions = duration.conditions,
                               .is_traced = false});
  return scenario;
}

std::vector<Finding> Durations::findings_of(std::size_t work) {
  const Known& known = works_[work];
  if (std::optional<std::vector<Finding>> stored = stored_findings(known.hash)) return std::move(*stored);
  make_grids({&work, 1});
  if (!known.grid) return {};
  const Duration repeated{.work = work, .conditions = simulate_l2(std::array{known.grid.get()}, arch_, false).front()};
  std::vector<Finding> findings;
  if (!failure_of([&] { findings = examine(scenario_of(repeated), Query{}).findings; }))
    store_findings(known.hash, findings);
  return findings;
}

void Durations::simulate(Duration& duration) const {
  duration.failure = failure_of([&] {
    const auto [result, load] = examine_for_queue(scenario_of(duration), Query{.findings = false});
    duration.load = load;
    duration.limit = limit_of_launch(result);
    const auto guess = std::ranges::find_if(result.guesses, [](const Guess& each) { return each.address.has_value(); });
    if (guess != result.guesses.end()) duration.first_guess = guess->text;
  });
}

std::vector<const Duration*> Durations::of_next(std::span<const std::size_t> works) {
  std::vector<const Duration*> durations;
  while (durations.size() < works.size()) {
    if (grids_ > kMostGrids) {
      catch_up_l2();
      for (Known& known : works_) known.grid.reset();
      grids_ = 0;
    }
    // The new launches of a batch are surveyed on all cores, pass through L2 in order, and are simulated on all cores.
    const auto batch = works.subspan(durations.size(), std::min(works.size() - durations.size(), kMostRemembered));
    std::vector<History> histories;
    std::vector<History> new_histories;
    std::vector<std::size_t> new_works;
    for (const std::size_t work : batch) {
      const History& history = histories.emplace_back(history_of(work));
      move_to_back(latest_, work);
      works_[work].has_run = true;
      if (!is_new(history)) continue;
      new_histories.push_back(history);
      new_works.push_back(work);
    }
    make_grids(new_works);
    std::vector<Duration*> fresh;
    for (const History& history : histories) durations.push_back(find_duration(history, fresh));
    for_each_index(fresh.size(), [&](std::size_t index) { simulate(*fresh[index]); });
    for (const History& history : new_histories) {
      if (const Duration* duration = by_history_[history]) store_duration(key_of(history), *duration);
    }
  }
  return durations;
}

}  // namespace smsp
