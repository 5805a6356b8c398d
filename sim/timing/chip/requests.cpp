#include "timing/chip/requests.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "timing/lowering/lowering_memory.hpp"
#include "timing/sm/base/scatter.hpp"

namespace smsp::grid {
namespace {

using Use = L2Cache::Use;

/// How one instruction uses the caches.
struct Policy {
  Use use = Use::read;
  bool uses_l1 = false;
  bool merges = false;
  bool fetches_line = false;
  bool evict_first = false;
};

Policy policy_of(const Instruction& instruction, Role role, Signal signal) {
  if (!is_global_access(role) && role != Role::async_copy && role != Role::bulk_copy) return {};
  const MemoryOp op = lower_memory(instruction, role);
  const bool stores = role == Role::global_store || signal == Signal::copy_out;
  return {.use = role == Role::global_atomic || op.reduces ? Use::update
                 : stores                                  ? Use::write
                                                           : Use::read,
          .uses_l1 = role != Role::bulk_copy && role != Role::global_atomic && !op.bypasses_l1,
          .merges = role == Role::async_copy || !op.bypasses_l1,
          .fetches_line = instruction.has("LTC128B") || instruction.has("LTC256B"),
          .evict_first = instruction.has("EF")};
}

/// The sampled lines of one SM's L1, which are replaced as the model's are.
class SampledL1 {
 public:
  SampledL1(std::size_t lines, int candidates) : capacity_(lines), candidates_(candidates) {}

  /// Returns those of the sectors that were not there.
  unsigned bring(std::uint64_t line, unsigned sectors) {
    std::size_t way = std::ranges::find(lines_, line) - lines_.begin();
    if (way == lines_.size()) {
      if (way == capacity_) way = victim();
      lines_.resize(std::max(lines_.size(), way + 1));
      entries_.resize(lines_.size());
      lines_[way] = line;
      entries_[way] = {};
    }
    Entry& entry = entries_[way];
    entry.last_use = ++uses_;
    return sectors & ~std::exchange(entry.sectors, entry.sectors | sectors);
  }

 private:
  struct Entry {
    std::uint64_t last_use = 0;
    unsigned sectors = 0;
  };

  std::size_t victim() {
    std::size_t oldest = scatter(++draws_) % capacity_;
    for (int candidate = 1; candidate < candidates_; ++candidate) {
      const std::size_t other = scatter(++draws_) % capacity_;
      if (entries_[other].last_use < entries_[oldest].last_use) oldest = other;
    }
    return oldest;
  }

  std::size_t capacity_;
  int candidates_;
  std::vector<std::uint64_t> lines_;
  std::vector<Entry> entries_;
  std::uint64_t uses_ = 0;
  std::uint64_t draws_ = 0;
};

/// The reads that one GPC has sent to L2 and still waits for.
class PendingReads {
 public:
  /// Returns those of the sectors that need a request of their own.
  unsigned join(std::uint64_t line, unsigned sectors, double now, double window) {
    Read& read = reads_[scatter(line) % reads_.size()];
    if (read.line != line || now - read.sent > window) read = {line, now};
    return sectors & ~std::exchange(read.sectors, read.sectors | sectors);
  }

 private:
  struct Read {
    std::uint64_t line = 0;
    double sent = 0;
    unsigned sectors = 0;
  };

  /// Several times the sampled lines that a GPC asks for within one window, so that few push another out.
  static constexpr std::size_t kSlots = 1024;

  std::array<Read, kSlots> reads_{};
};

struct TimedTouch {
  double time = 0;
  const Touch* touch = nullptr;
  std::uint32_t group = 0;
  Phase Requests::*phase = nullptr;
};

/// The schedule gives equal blocks equal times. On the GPU, blocks that have an SM to themselves nearly stay in step,
/// since those behind find their lines in L2. Blocks that compete for an SM drift apart, as in a random walk.
double drift_of(const DealtCluster& cluster, double time, const Schedule& schedule, const Chip& chip) {
  const double draw = scatter(cluster.index) * 0x1p-32 - 0.5;
  return draw * (schedule.blocks_at_once == 1 ? chip.drift_alone : chip.drift_competing) * std::sqrt(time);
}

/// Also adds up the sectors of each phase.
std::vector<TimedTouch> in_order_of_time(const Survey& survey, const Schedule& schedule, const Chip& chip,
                                         Requests& requests) {
  const bool whole_grid = survey.head == survey.clusters;
  std::vector<TimedTouch> touches;
  for (std::uint32_t group = 0; group < schedule.groups.size(); ++group) {
    for (const DealtCluster& cluster : schedule.groups[group].clusters) {
      requests.sectors += cluster.weight * static_cast<double>(cluster.work->sectors);
      requests.stored_sectors += cluster.weight * static_cast<double>(cluster.work->stored_sectors);
      const ClusterRecord* record = survey.touches_of(cluster.index);
      if (record == nullptr) continue;
      const auto phase = whole_grid || cluster.index < survey.head / 2 ? &Requests::first
                         : cluster.index < survey.head                 ? &Requests::steady
                                                                       : &Requests::last;
      (requests.*phase).sectors += static_cast<double>(record->sectors);
      const double pace = cluster.duration / static_cast<double>(std::max<std::int64_t>(cluster.work->serial_time, 1));
      for (const Touch& touch : record->touches) {
        const double time = cluster.start + touch.serial_time * pace;
        touches.push_back({time + drift_of(cluster, time, schedule, chip), &touch, group, phase});
      }
    }
  }
  std::ranges::stable_sort(touches, {}, &TimedTouch::time);
  return touches;
}

}  // namespace

Requests requests_of(const Survey& survey, const Schedule& schedule, const PreparedLaunch& launch, const Arch& arch) {
  const CompiledKernel& kernel = launch.kernel();
  std::vector<Policy> policies;
  for (std::uint32_t index = 0; index < kernel.roles.size(); ++index) {
    policies.push_back(policy_of(kernel.program.instructions[index], kernel.roles[index],
                                 launch.survey_plan().stop_at(index).effect.signal));
  }
  Requests requests{.depth = survey.depth};
  for (Phase* phase : {&requests.first, &requests.steady, &requests.last}) phase->demand.resize(policies.size());

  const int l1_lines = (arch.memory.l1.bytes - launch.footprint().carveout) / static_cast<int>(exec::kLineBytes);
  std::vector<SampledL1> l1s(schedule.busy_sms(),
                             SampledL1(std::max(l1_lines / kLineSampling, 1), arch.memory.l1.candidates));
  std::vector<PendingReads> pending(arch.chip.gpcs.size() + 1);
  for (const TimedTouch& timed : in_order_of_time(survey, schedule, arch.chip, requests)) {
    const Touch& touch = *timed.touch;
    const Policy& policy = policies[touch.instruction];
    const int gpc = schedule.groups[timed.group].gpc;
    unsigned sectors = touch.sectors;
    if (policy.uses_l1) {
      const unsigned absent = l1s[timed.group * schedule.cluster_size + touch.rank].bring(touch.line, sectors);
      if (policy.use == Use::read) sectors = absent;
    }
    Phase& phase = requests.*timed.phase;
    Demand& demand = phase.demand[touch.instruction];
    demand.asked += std::popcount(sectors);
    demand.delivered += policy.use == Use::read ? std::popcount(sectors) * touch.receivers : 0;
    demand.in_pairs += std::popcount(in_pairs(sectors));
    if (policy.use == Use::read && policy.merges && sectors != 0) {
      sectors = pending[gpc].join(touch.line, sectors, timed.time, arch.chip.merge_window);
    }
    if (sectors == 0) continue;
    demand.sent += std::popcount(sectors);
    phase.requests.push_back({{touch.line, static_cast<std::uint8_t>(sectors), touch.bytes_per_sector,
                               static_cast<std::uint8_t>(gpc % 2), policy.use, policy.fetches_line, policy.evict_first},
                              touch.instruction});
  }
  return requests;
}

}  // namespace smsp::grid
