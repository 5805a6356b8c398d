#include "study/running/timekeeper.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>

#include "study/running/durations.hpp"

namespace smsp {
namespace {

std::string transfer_in_words(const MemoryTransfer& transfer) {
  using Side = MemoryTransfer::Side;
  if (!transfer.from) return "memset";
  if (transfer.from == Side::managed) return "migration of managed memory";
  const auto host = [](Side side) { return side == Side::pinned ? "pinned" : "pageable"; };
  if (transfer.from == Side::device)
    return transfer.to == Side::device ? "device to device" : fmt::format("device to host, {}", host(transfer.to));
  return transfer.to == Side::device ? fmt::format("host to device, {}", host(*transfer.from)) : "host to host";
}

class Timekeeper final : public record::Timer {
 public:
  Timekeeper(const Arch& arch, RunSummary& summary) : arch_(arch), summary_(summary), durations_(arch) {}

  void add(record::Work work, record::Identity identity) override {
    durations_.add(std::move(work), std::move(identity));
  }
  void queue(record::Queued operation) override { open_.push_back({std::move(operation)}); }
  [[nodiscard]] double end_of(std::uint64_t operation) const override {
    return operation < ends_.size() ? ends_[operation] : 0;
  }

  std::vector<Failure> advance(double now) override {
    std::vector<Failure> failures;
    if (timed_ < open_.size()) {
      failures = find_durations();
      place();
    } else if (std::isfinite(now)) {
      return {};
    }
    settle(now);
    timed_ = open_.size();
    if (!std::isfinite(now)) diagnose_costliest_kernel();
    return failures;
  }

 private:
  /// An operation that has not ended, or that shared the GPU with one that has not.
  struct Open {
    record::Queued queued;
    const Duration* duration = nullptr;
    grid::Interval interval;
    bool has_started = false;
    bool has_ended = false;
  };

  std::vector<Failure> find_durations() {
    std::vector<Open*> working;
    std::vector<std::size_t> works;
    for (Open& open : std::span(open_).subspan(timed_)) {
      if (open.queued.work == record::Queued::kNone) continue;
      working.push_back(&open);
      works.push_back(open.queued.work);
    }
    const std::vector<const Duration*> found = durations_.of_next(works);
    std::vector<Failure> failures;
    for (std::size_t index = 0; index < found.size(); ++index) {
      working[index]->duration = found[index];
      if (const auto& cause = found[index]->failure)
        failures.push_back({working[index]->queued.id, works[index], *cause});
    }
    return failures;
  }

  void place() {
    std::vector<grid::Operation> pending;
    std::unordered_map<std::uint64_t, std::size_t> places;
    for (const Open& open : open_) {
      const record::Queued& queued = open.queued;
      grid::Operation next{.workload = open.duration != nullptr ? open.duration->load : nullptr,
                           .earliest = queued.earliest,
                           .gap = queued.gap};
      if (open.has_started) next.earliest = open.interval.start;
      for (const std::uint64_t earlier : queued.after) {
        if (const auto found = places.find(earlier); found != places.end()) {
          next.after.push_back(found->second);
        } else if (!open.has_started) {
          next.earliest = std::max(next.earliest, end_of(earlier) + queued.gap);
        }
      }
      places[queued.id] = pending.size();
      pending.push_back(std::move(next));
      if (queued.is_programmatic) let_last_overlap(pending);
    }
    const std::vector<grid::Interval> intervals = grid::run_queue(pending, arch_);
    for (std::size_t index = 0; index < open_.size(); ++index) {
      Open& open = open_[index];
      if (open.has_ended) continue;
      open.interval = intervals[index];
      ends_.resize(std::max<std::size_t>(ends_.size(), open.queued.id + 1));
      ends_[open.queued.id] = open.interval.end;
    }
  }

  void settle(double now) {
    std::vector<const Open*> ended;
    double oldest_start = now;  // of what is still running
    for (Open& open : open_) {
      open.has_started = open.interval.start <= now;
      if (open.interval.end > now) oldest_start = std::min(oldest_start, open.interval.start);
      if (open.interval.end <= now && !std::exchange(open.has_ended, true) && open.duration != nullptr)
        ended.push_back(&open);
    }
    std::ranges::stable_sort(ended, {}, [](const Open* open) { return open->interval.start; });
    for (const Open* open : ended) count(*open);
    std::erase_if(open_, [&](const Open& open) { return open.has_ended && open.interval.end <= oldest_start; });
  }

  void count(const Open& open) {
    const auto [start, end] = open.interval;
    const record::Work& work = durations_.work(open.duration->work);
    RunSummary::Total& total = total_of(work);
    ++total.count;
    total.microseconds += end - start;
    for (const std::string& range : open.queued.ranges) {
      ++summary_.ranges[range].count;
      summary_.ranges[range].microseconds += end - start;
    }
    if (const auto* transfer = std::get_if<MemoryTransfer>(&work)) total.bytes += transfer->bytes;
    if (const auto* launch = std::get_if<record::KernelWork>(&work)) count_launch(open, summary_.kernels[launch->name]);
    const double idle = start - open.queued.gap - busy_until_;
    if (open.queued.follows_slow_host && busy_until_ > 0 && start <= open.queued.earliest && idle > 0) {
      ++summary_.launches_after_host;
      summary_.microseconds_after_host += idle;
    }
    summary_.busy_microseconds += std::max(end - std::max(start, busy_until_), 0.0);
    busy_until_ = std::max(busy_until_, end);
  }

  RunSummary::Total& total_of(const record::Work& work) {
    if (const auto* launch = std::get_if<record::KernelWork>(&work)) return summary_.kernels[launch->name];
    if (const auto* transfer = std::get_if<MemoryTransfer>(&work))
      return summary_.transfers[transfer_in_words(*transfer)];
    const auto& call = std::get<LibraryCall>(work);
    return summary_.library_calls[call.shape.empty() ? call.name : call.name + ' ' + call.shape];
  }

  void count_launch(const Open& open, RunSummary::Kernel& kernel) {
    const Duration& duration = *open.duration;
    kernel.failures += duration.failure ? 1 : 0;
    if (!kernel.first_guess) kernel.first_guess = duration.first_guess;
    auto& [sum, entry] = repeats_[&duration];
    sum += open.interval.end - open.interval.start;
    if (!entry && open.queued.entry != record::Queued::kNone) entry = open.queued.entry;
    if (sum >= kernel.limit.microseconds) {
      kernel.limit = {duration.limit, sum};
      typical_[&kernel] = duration.work;
    }
    if (entry && sum >= kernel.entry.microseconds) kernel.entry = {entry, sum};
  }

  /// Findings take further runs, so only one launch gets them, when the program has ended.
  void diagnose_costliest_kernel() {
    if (summary_.kernels.empty()) return;
    RunSummary::Kernel& kernel = std::ranges::max_element(summary_.kernels, {}, [](const auto& named) {
                                   return named.second.microseconds;
                                 })->second;
    if (typical_.contains(&kernel)) kernel.findings = durations_.findings_of(typical_[&kernel]);
  }

  const Arch& arch_;
  RunSummary& summary_;
  Durations durations_;
  std::vector<Open> open_;
  std::size_t timed_ = 0;     ///< how many of the open operations have their times
  std::vector<double> ends_;  ///< by id
  double busy_until_ = 0;
  /// The sum of each launch's repeats, and the first of them in the capture.
  std::unordered_map<const Duration*, std::pair<double, std::optional<std::uint64_t>>> repeats_;
  std::unordered_map<const RunSummary::Kernel*, std::size_t> typical_;  ///< the work behind its limit
};

}  // namespace

record::MakeTimer timers_for(RunSummary& summary) {
  return [&summary](const Arch& arch) { return std::make_unique<Timekeeper>(arch, summary); };
}

}  // namespace smsp
