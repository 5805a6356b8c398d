#include "timing/chip/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>
#include <tuple>

#include "smsp/cancel.hpp"
#include "timing/chip/first_wave.hpp"
#include "timing/chip/launch_state.hpp"

namespace smsp::grid {
namespace {

/// Shares of an SM add up with rounding errors.
constexpr double kRoomTolerance = 1e-9;
/// Beside other launches a block queues for a shared unit a part at a time, so that a long one cannot shut them out.
constexpr double kSliceMicroseconds = 4;
constexpr double kMostSlices = 32;
constexpr double kFarAhead = -std::numeric_limits<double>::infinity();

struct Event {
  enum class Kind : std::uint8_t {
    phase_ends,
    block_resumes,
    successes_end,
    operation_ends,
    operation_starts,
    set_up,
    dispatch
  };

  double time = 0;
  Kind kind = Kind::dispatch;
  std::uint32_t subject = 0;  ///< an SM, a block or an operation
  std::uint32_t version = 0;  ///< of that SM's events: a change of its rate outdates the earlier ones

  bool operator>(const Event& other) const {
    return std::tie(time, kind, subject) > std::tie(other.time, other.kind, other.subject);
  }
};

/// The sum over `successes` of them, while the threads that try fall from `contenders` by one each.
double time_for_successes(const RetryCost& cost, double successes, double contenders) {
  const double trying = contenders - successes / 2;
  return successes * std::max(cost.least + cost.each * trying, cost.queued * trying);
}

class Simulation {
 public:
  Simulation(std::span<const Operation> operations, const Chip& chip, int sms, std::function<void(const Stay&)> on_stay)
      : operations_(operations),
        chip_(chip),
        on_stay_(std::move(on_stay)),
        sms_(sms),
        versions_(sms),
        gpc_free_(chip.gpcs.size() + 1),
        courses_(operations.size()) {
    for (std::size_t index = 0; index < operations.size(); ++index) {
      const Operation& operation = operations[index];
      for (const std::size_t earlier : operation.after) courses_[earlier].followers.push_back(index);
      if (operation.overlaps) courses_[*operation.overlaps].dependents.push_back(index);
      courses_[index].awaited = operation.after.size() + (operation.overlaps ? 1 : 0) + (operation.host ? 1 : 0);
      courses_[index].interval.start = operation.earliest;
      if (courses_[index].awaited == 0) schedule(operation.earliest, Event::Kind::operation_starts, index);
    }
    let_host_go_on();
  }

  std::vector<Interval> run() && {
    while (!events_.empty() || give_up_waits()) {
      const Event event = events_.top();
      events_.pop();
      now_ = event.time;
      handle(event);
    }
    std::vector<Interval> intervals;
    intervals.reserve(courses_.size());
    for (const Course& course : courses_) intervals.push_back(course.interval);
    return intervals;
  }

 private:
  /// One operation, from when it is queued until its end.
  struct Course {
    Interval interval;
    std::size_t awaited = 0;  ///< the operations that it cannot start without
    std::vector<std::size_t> followers;
    std::vector<std::size_t> dependents;  ///< until it has let them start
    std::unique_ptr<LaunchState> state;
    bool has_ended = false;
  };

  void schedule(double time, Event::Kind kind, std::size_t subject, std::uint32_t version = 0) {
    events_.push({time, kind, static_cast<std::uint32_t>(subject), version});
  }

  void handle(const Event& event) {
    switch (event.kind) {
      case Event::Kind::phase_ends:
        return event.version == versions_[event.subject] ? end_phase(event.subject) : void();
      case Event::Kind::block_resumes: return resume(event.subject);
      case Event::Kind::successes_end: return end_successes(*courses_[event.subject].state);
      case Event::Kind::operation_ends: return end_operation(event.subject);
      case Event::Kind::operation_starts: return start_operation(event.subject);
      case Event::Kind::set_up: return offer_blocks(event.subject);
      case Event::Kind::dispatch: return dispatch();
    }
  }

  // Operations.

  void start_operation(std::size_t index) {
    throw_if_cancelled();
    Course& course = courses_[index];
    const Workload* workload = operations_[index].workload.get();
    const double end_alone = now_ + (workload != nullptr ? workload->microseconds : 0);
    const bool overlaps_nothing =
        under_way_++ == 0 && course.dependents.empty() && (events_.empty() || events_.top().time >= end_alone);
    if (workload == nullptr || (workload->microseconds > 0 && overlaps_nothing)) {
      return schedule(end_alone, Event::Kind::operation_ends, index);
    }
    const int sms = static_cast<int>(sms_.size());
    course.state = std::make_unique<LaunchState>(*workload, first_sms_of_groups(chip_, workload->cluster_size, sms));
    schedule(now_ + workload->setup, Event::Kind::set_up, index);
  }

  void end_operation(std::size_t index) {
    Course& course = courses_[index];
    course.interval.end = now_;
    course.has_ended = true;
    course.state.reset();
    --under_way_;
    let_dependents_start(course);
    for (const std::size_t follower : course.followers) allow(follower, now_ + operations_[follower].gap);
    let_host_go_on();
    for (const std::size_t other : std::exchange(overlapping_, {})) {
      if (courses_[other].has_ended) continue;
      overlapping_.push_back(other);
      if (operations_[other].overlaps != index || !courses_[other].state) continue;
      resume_all(courses_[other].state->awaiting_dependency, now_);
    }
  }

  /// The host queues operations until it has to wait for one that has not ended.
  void let_host_go_on() {
    for (; next_to_queue_ < operations_.size(); ++next_to_queue_) {
      const std::optional<HostStep>& step = operations_[next_to_queue_].host;
      if (!step) {
        host_time_ = kFarAhead;
        continue;
      }
      if (std::ranges::any_of(step->waits, [&](std::size_t earlier) { return !courses_[earlier].has_ended; })) return;
      host_time_ += step->microseconds;
      for (const std::size_t earlier : step->waits)
        host_time_ = std::max(host_time_, courses_[earlier].interval.end + step->after_waits);
      allow(next_to_queue_, host_time_);
    }
  }

  void let_dependents_start(Course& course) {
    for (const std::size_t dependent : std::exchange(course.dependents, {})) {
      overlapping_.push_back(dependent);
      allow(dependent, now_);
    }
  }

  void allow(std::size_t index, double time) {
    Course& course = courses_[index];
    course.interval.start = std::max(course.interval.start, time);
    if (--course.awaited == 0) schedule(course.interval.start, Event::Kind::operation_starts, index);
  }

  // The dispatcher serves one launch until all its blocks have started, and gives the next what room is left.

  void offer_blocks(std::size_t index) {
    LaunchState& launch = *courses_[index].state;
    if (launch.workload.cluster_size == 0) return admit(index, launch.bundles.take(), 0);
    to_dispatch_.push_back(index);
    wake_dispatcher();
  }

  void wake_dispatcher() {
    if (to_dispatch_.empty() || std::exchange(is_dispatching_, true)) return;
    schedule(std::max(now_, dispatcher_free_), Event::Kind::dispatch, 0);
  }

  void dispatch() {
    is_dispatching_ = false;
    const std::size_t index = to_dispatch_.front();
    LaunchState& launch = *courses_[index].state;
    const std::optional<int> group = next_group_with_room(launch);
    if (!group) return;
    const Bundle bundle = launch.bundles.take();
    ++launch.dealt;
    const double interval = launch.workload.dispatch_interval;
    launch.round_start = launch.round_start.value_or(now_);
    dispatcher_free_ = now_ + interval;
    if (bundle.ends_round) {
      const double round_end = *launch.round_start + static_cast<double>(bundle.count * bundle.stride) * interval;
      dispatcher_free_ = std::max(dispatcher_free_, round_end);
      launch.round_start.reset();
    }
    if (launch.bundles.empty()) to_dispatch_.pop_front();
    admit(index, bundle, *group);
    wake_dispatcher();
  }

  std::span<BusySm> sms_of(const LaunchState& launch, std::size_t group) {
    return std::span(sms_).subspan(launch.first_sm_of_group[group], launch.workload.cluster_size);
  }

  /// A launch begins on SMs that others have left idle.
  [[nodiscard]] std::size_t emptiest_group(const LaunchState& launch) const {
    const std::vector<int>& first_sms = launch.first_sm_of_group;
    const auto is_fuller = [&](int one, int other) { return sms_[one].room < sms_[other].room - kRoomTolerance; };
    return std::ranges::max_element(first_sms, is_fuller) - first_sms.begin();
  }

  std::optional<int> next_group_with_room(LaunchState& launch) {
    const double share = 1.0 / launch.workload.blocks_at_once - kRoomTolerance;
    const std::size_t groups = launch.first_sm_of_group.size();
    if (!std::exchange(launch.has_started, true)) {
      launch.next_group = emptiest_group(launch);
      if (std::ranges::all_of(sms_, [](const BusySm& sm) { return sm.room > 1 - kRoomTolerance; }))
        launch.first_wave = first_wave_of(launch.workload, chip_, static_cast<int>(sms_.size()));
    }
    if (launch.dealt < launch.first_wave.size()) launch.next_group = launch.first_wave[launch.dealt];
    for (std::size_t tried = 0; tried < groups; ++tried) {
      const std::size_t group = launch.next_group;
      if (++launch.next_group == groups) launch.next_group = 0;
      if (std::ranges::all_of(sms_of(launch, group), [&](const BusySm& sm) { return sm.room >= share; })) return group;
    }
    return std::nullopt;
  }

  // Blocks.

  LaunchState& launch_of(const Resident& block) { return *courses_[block.operation].state; }

  /// The SMs that are left over count as one more GPC.
  std::size_t gpc_of(const Resident& block) {
    int place = launch_of(block).first_sm_of_group[block.stay.group];
    return std::ranges::find_if(chip_.gpcs, [&](int sms) { return (place -= sms) < 0; }) - chip_.gpcs.begin();
  }

  void admit(std::size_t operation, const Bundle& bundle, int group) {
    LaunchState& launch = *courses_[operation].state;
    for (BusySm& sm : sms_of(launch, group)) sm.room -= 1.0 / launch.workload.blocks_at_once;
    if (free_ids_.empty()) {
      free_ids_.push_back(blocks_.size());
      blocks_.emplace_back();
    }
    const BlockId id = free_ids_.back();
    free_ids_.pop_back();
    const LikeClusters& cost = launch.workload.runs[bundle.run];
    blocks_[id] = {
        .operation = operation, .cost = &cost, .stay = {bundle, group, {now_}}, .next_mark = cost.first_mark};
    proceed(id);
  }

  /// Takes the block as far as it can go at this moment.
  void proceed(BlockId id) {
    Resident& block = blocks_[id];
    LaunchState& launch = launch_of(block);
    const std::vector<Mark>& marks = launch.workload.marks;
    while (block.next_mark < block.cost->end_mark && marks[block.next_mark].at <= block.at) {
      if (!pass(id, marks[block.next_mark++])) return;
    }
    if (block.at < 1) return begin_phase(id, block.next_mark < block.cost->end_mark ? marks[block.next_mark].at : 1);
    // Where in its run a block waits for a timer or a lock makes no difference to its end.
    if (block.stage == Resident::Stage::running) {
      block.stage = Resident::Stage::timed_wait;
      if (block.cost->timed_wait > 0)
        return wait_until(id, Bound::timer, now_ + block.weight() * block.cost->timed_wait);
    }
    if (block.stage == Resident::Stage::timed_wait) {
      block.stage = Resident::Stage::retries;
      if (block.cost->successes > 0) return join_retries(id);
    }
    retire(id);
  }

  void begin_phase(BlockId id, double until) {
    Resident& block = blocks_[id];
    const double alone = block.weight() * block.cost->alone;
    if (operations_.size() > 1) {
      until = std::min(until, block.at + 1 / std::clamp(std::floor(alone / kSliceMicroseconds), 1.0, kMostSlices));
    }
    const double part = until - std::exchange(block.at, until);
    block.served = now_;
    const auto queue_for = [&](Bound unit, double& free, double hold) {
      if (hold == 0) return;
      free = std::max(free, now_) + part * block.weight() * hold;
      if (free > block.served) std::tie(block.served, block.awaited) = std::pair(free, unit);
    };
    for (std::size_t unit = 0; unit < kSharedUnits; ++unit)
      queue_for(static_cast<Bound>(unit), unit_free_.at(unit), block.cost->holds.at(unit));
    if (block.cost->holds_gpc > 0) queue_for(Bound::l2, gpc_free_[gpc_of(block)], block.cost->holds_gpc);
    const std::span<BusySm> sms = sms_of(launch_of(block), block.stay.group);
    if (sms.empty()) return wait_until(id, block.awaited, block.served);
    for (BusySm& sm : sms) sm.add_load(block.load(), now_);
    sms.front().expect(id, part * alone);
    for (const BusySm& sm : sms) reschedule(sm);
  }

  void reschedule(const BusySm& sm) {
    const auto index = static_cast<std::size_t>(&sm - sms_.data());
    if (sm.expects_any()) schedule(std::max(sm.next_end(), now_), Event::Kind::phase_ends, index, ++versions_[index]);
  }

  void end_phase(std::size_t first_sm) {
    const BlockId id = sms_[first_sm].take_next();
    const Resident& block = blocks_[id];
    for (BusySm& sm : sms_of(launch_of(block), block.stay.group)) {
      sm.remove_load(block.load(), now_);
      reschedule(sm);
    }
    if (block.served > now_) return wait_until(id, block.awaited, block.served);
    proceed(id);
  }

  void begin_wait(BlockId id, Bound cause) {
    blocks_[id].awaited = cause;
    blocks_[id].waiting_since = now_;
  }

  void wait_until(BlockId id, Bound cause, double time) {
    begin_wait(id, cause);
    schedule(time, Event::Kind::block_resumes, id);
  }

  void resume_all(std::vector<BlockId>& waiting, double time) {
    for (const BlockId id : std::exchange(waiting, {})) schedule(time, Event::Kind::block_resumes, id);
  }

  void resume(BlockId id) {
    Resident& block = blocks_[id];
    block.stay.waited[block.awaited] += now_ - block.waiting_since;
    proceed(id);
  }

  void retire(BlockId id) {
    Resident& block = blocks_[id];
    LaunchState& launch = launch_of(block);
    for (BusySm& sm : sms_of(launch, block.stay.group)) sm.room += 1.0 / launch.workload.blocks_at_once;
    block.stay.interval.end = now_;
    if (on_stay_) on_stay_(block.stay);
    signal(block, std::numeric_limits<float>::max());
    trigger(block);
    launch.end = std::max(launch.end, now_ + block.cost->drain);
    launch.unfinished -= block.stay.bundle.count;
    release_barrier_if_complete(launch);
    if (launch.unfinished == 0) schedule(launch.end, Event::Kind::operation_ends, block.operation);
    free_ids_.push_back(id);
    wake_dispatcher();
  }

  // Where blocks meet.

  /// Returns false if the block has to wait.
  bool pass(BlockId id, const Mark& mark) {
    Resident& block = blocks_[id];
    LaunchState& launch = launch_of(block);
    const std::uint64_t own = block.stay.bundle.first;
    const std::optional<std::size_t> dependency = operations_[block.operation].overlaps;
    switch (mark.kind) {
      case Mark::Kind::signal: signal(block, mark.at); return true;
      case Mark::Kind::starts_dependents: trigger(block); return true;
      case Mark::Kind::wait:
        if (mark.back > own || launch.progress[own - mark.back] >= mark.signal_at) return true;
        launch.waiters.emplace(own - mark.back, LaunchState::Waiter{id, mark.signal_at});
        break;
      case Mark::Kind::grid_barrier: launch.at_barrier.push_back(id); break;
      case Mark::Kind::awaits_dependency:
        if (!dependency || courses_[*dependency].has_ended) return true;
        launch.awaiting_dependency.push_back(id);
        break;
    }
    begin_wait(id, Bound::other_blocks);
    release_barrier_if_complete(launch);
    return false;
  }

  void signal(const Resident& block, float at) {
    LaunchState& launch = launch_of(block);
    if (!launch.workload.has_waits) return;
    launch.progress[block.stay.bundle.first] = at;
    auto [waiter, end] = launch.waiters.equal_range(block.stay.bundle.first);
    while (waiter != end) {
      const bool goes_on = waiter->second.signal_at <= at;
      if (goes_on) schedule(now_ + launch.workload.handover, Event::Kind::block_resumes, waiter->second.block);
      waiter = goes_on ? launch.waiters.erase(waiter) : std::next(waiter);
    }
  }

  /// The block's own pace includes the one poll that a barrier takes at least.
  void release_barrier_if_complete(LaunchState& launch) {
    if (launch.at_barrier.size() >= launch.unfinished) resume_all(launch.at_barrier, now_);
  }

  void trigger(Resident& block) {
    if (std::exchange(block.has_triggered, true)) return;
    if ((launch_of(block).untriggered -= block.stay.bundle.count) == 0) let_dependents_start(courses_[block.operation]);
  }

  void join_retries(BlockId id) {
    LaunchState& launch = launch_of(blocks_[id]);
    begin_wait(id, Bound::retries);
    launch.contenders += blocks_[id].cost->successes;
    launch.retrying.push_back(id);
    if (launch.retrying.size() == 1) begin_successes(launch);
  }

  void begin_successes(const LaunchState& launch) {
    const Resident& block = blocks_[launch.retrying.front()];
    const double time = time_for_successes(launch.workload.retry, block.cost->successes, launch.contenders);
    schedule(now_ + block.weight() * time, Event::Kind::successes_end, block.operation);
  }

  void end_successes(LaunchState& launch) {
    const BlockId id = launch.retrying.front();
    launch.retrying.pop_front();
    launch.contenders -= blocks_[id].cost->successes;
    if (!launch.retrying.empty()) begin_successes(launch);
    resume(id);
  }

  /// Who waits for whom is inferred from addresses alone, so it can come out as a circle where the program has none.
  /// Returns whether there was a barrier to open.
  bool give_up_waits() {
    for (const Course& course : courses_) {
      if (course.state) resume_all(course.state->at_barrier, now_);
    }
    return !events_.empty();
  }

  std::span<const Operation> operations_;
  const Chip& chip_;
  std::function<void(const Stay&)> on_stay_;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events_;
  double now_ = 0;
  std::size_t next_to_queue_ = 0;
  double host_time_ = kFarAhead;  ///< when it queued the operation before that

  std::vector<BusySm> sms_;
  std::vector<std::uint32_t> versions_;  ///< by SM
  ByBound<double, kSharedUnits> unit_free_{};
  std::vector<double> gpc_free_;
  std::deque<std::size_t> to_dispatch_;
  double dispatcher_free_ = 0;
  bool is_dispatching_ = false;

  std::vector<Course> courses_;
  std::size_t under_way_ = 0;
  std::vector<std::size_t> overlapping_;  ///< dependent launches that have been let start, and have not ended
  std::vector<Resident> blocks_;
  std::vector<BlockId> free_ids_;
};

}  // namespace

std::vector<Interval> run_queue(std::span<const Operation> operations, const Arch& arch) {
  return Simulation(operations, arch.chip, arch.sms, {}).run();
}

double run_alone(const Workload& workload, const Chip& chip, int sms, const std::function<void(const Stay&)>& on_stay) {
  const Operation operation{{std::shared_ptr<void>(), &workload}};
  return Simulation({&operation, 1}, chip, sms, on_stay).run().front().end;
}

}  // namespace smsp::grid
