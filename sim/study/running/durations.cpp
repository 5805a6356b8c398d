#include "study/running/durations.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "exec/launch/deadlock.hpp"
#include "program/record/cache.hpp"
#include "study/commands/examine.hpp"
#include "study/running/stored_duration.hpp"
#include "study/scenario/launches.hpp"
#include "study/wording/guesses.hpp"
#include "study/wording/launch_verdict.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::size_t kMostGrids = 256;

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
  pass_through_l2(transfer.read(), l2);
  pass_through_l2(transfer.written(), l2, grid::L2Cache::Use::write);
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

void Durations::add(record::Work work, record::Identity identity) {
  histories_.add(std::move(identity));
  if (const auto* transfer = std::get_if<MemoryTransfer>(&work);
      transfer != nullptr && transfer->to == MemoryTransfer::Side::device)
    histories_.set_bytes(works_.size(), static_cast<double>(transfer->bytes));
  if (const auto* call = std::get_if<LibraryCall>(&work)) {
    double bytes = 0;
    for (const Buffer& buffer : call->buffers) bytes += static_cast<double>(buffer.bytes.value_or(0));
    histories_.set_bytes(works_.size(), bytes);
  }
  works_.push_back({std::move(work)});
}

bool Durations::is_runnable_launch(std::size_t work) const {
  return std::holds_alternative<record::KernelWork>(works_.at(work).work) && !works_[work].failure;
}

void Durations::make_grids(std::span<const std::size_t> works) {
  std::set<Known*> lacking;
  for (const std::size_t work : works) {
    if (is_runnable_launch(work) && !works_[work].grid) lacking.insert(&works_[work]);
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

void Durations::weigh_kinds(std::span<const std::size_t> works) {
  std::vector<std::size_t> firsts;
  for (const std::size_t work : works) {
    if (!is_runnable_launch(work) || histories_.has_bytes(work)) continue;
    const std::optional<std::string> stored = record::time_cache().find({"bytes", histories_.identity(work).kind});
    histories_.set_bytes(work, stored ? std::stod(*stored) : 0);
    if (!stored) firsts.push_back(work);
  }
  make_grids(firsts);
  for (const std::size_t work : firsts) {
    if (!works_[work].grid) continue;
    grid::L2Cache empty(arch_);
    const grid::Traffic traffic = pass_through_l2(works_[work].grid->requests, empty);
    const double bytes = std::round(traffic.device_read_bytes + traffic.device_write_bytes);
    histories_.set_bytes(work, bytes);
    record::time_cache().keep({"bytes", histories_.identity(work).kind}, std::to_string(bytes));
  }
}

bool Durations::is_new(std::size_t work, const std::string& history) {
  if (!is_runnable_launch(work) || !by_history_.try_emplace(history).second) return false;
  std::optional<Duration> stored = stored_duration(history);
  if (!stored) return true;
  stored->work = work;
  auto& recalled = kinds_[histories_.identity(work).kind].recalled;
  by_history_[history] = &recalled.try_emplace(stored->load->microseconds, *stored).first->second;
  return false;
}

void Durations::catch_up_l2() {
  const std::vector<std::size_t> all = std::exchange(not_in_l2_.works, {});
  std::span<const std::size_t> works = histories_.flushing_end(all);
  if (works.empty()) works = all;
  make_grids(works);
  for (const std::size_t work : works) {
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

const Duration* Durations::find_duration(std::size_t work, const std::string& history, std::vector<Duration*>& fresh) {
  Known& known = works_[work];
  if (is_runnable_launch(work)) {
    const Duration*& found = by_history_[history];
    if (found != nullptr) {
      not_in_l2_.note(work);
      return found;
    }
    make_grids({&work, 1});
  }
  if (is_runnable_launch(work)) {
    const grid::Conditions conditions = conditions_of(known);
    std::list<Duration>& simulated = kinds_[histories_.identity(work).kind].simulated;
    const auto alike =
        std::ranges::find_if(simulated, [&](const Duration& other) { return are_alike(other.conditions, conditions); });
    return by_history_[history] =
               alike != simulated.end()
                   ? &*alike
                   : fresh.emplace_back(&simulated.emplace_back(Duration{.work = work, .conditions = conditions}));
  }
  if (!known.own) {
    Duration& duration = known.own.emplace(Duration{.work = work, .failure = known.failure});
    if (const auto* transfer = std::get_if<MemoryTransfer>(&known.work)) duration.load = load_of(*transfer, arch_);
    if (const auto* call = std::get_if<LibraryCall>(&known.work)) duration.load = load_of(*call, arch_);
  }
  not_in_l2_.note(work);
  return &*known.own;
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
  if (std::optional<std::vector<Finding>> stored = stored_findings(histories_.identity(work).hash))
    return std::move(*stored);
  make_grids({&work, 1});
  if (!known.grid) return {};
  const Duration repeated{.work = work, .conditions = simulate_l2(std::array{known.grid.get()}, arch_, false).front()};
  std::vector<Finding> findings;
  if (!failure_of([&] { findings = examine(scenario_of(repeated), Query{}).findings; }))
    store_findings(histories_.identity(work).hash, findings);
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
    const auto batch = works.subspan(durations.size(), std::min(works.size() - durations.size(), Recent::kMost));
    weigh_kinds(batch);
    std::vector<std::string> histories;
    std::vector<std::string> new_histories;
    std::vector<std::size_t> new_works;
    for (const std::size_t work : batch) {
      if (!is_new(work, histories.emplace_back(histories_.next(work)))) continue;
      new_histories.push_back(histories.back());
      new_works.push_back(work);
    }
    make_grids(new_works);
    std::vector<Duration*> fresh;
    for (std::size_t index = 0; index < batch.size(); ++index)
      durations.push_back(find_duration(batch[index], histories[index], fresh));
    for_each_index(fresh.size(), [&](std::size_t index) { simulate(*fresh[index]); });
    for (const std::string& history : new_histories) {
      if (const Duration* duration = by_history_[history]) store_duration(history, *duration);
    }
  }
  return durations;
}

}  // namespace smsp
