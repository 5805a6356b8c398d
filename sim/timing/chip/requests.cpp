#include "timing/chip/requests.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "support/ratio.hpp"
#include "timing/lowering/lowering_memory.hpp"
#include "timing/sm/base/scatter.hpp"
#include "timing/sm/mio/memory/l1_cache.hpp"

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
  MemoryOp op;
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
          .evict_first = instruction.has("EF"),
          .op = op};
}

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
  std::uint32_t lot = 0;
  Window* window = nullptr;
};

/// The schedule gives equal blocks equal times. On the GPU, blocks that have an SM to themselves nearly stay in step,
/// since those behind find their lines in L2. Blocks that compete for an SM drift apart, as in a random walk.
double drift_of(const DealtCluster& cluster, double time, const Schedule& schedule, const Chip& chip) {
  const double draw = scatter(cluster.index) * 0x1p-32 - 0.5;
  return draw * (schedule.blocks_at_once == 1 ? chip.drift_alone : chip.drift_competing) * std::sqrt(time);
}

/// The first wave has fixed places. A later cluster gets whichever SM has room first, so it finds the lines that the
/// like cluster of another launch has used in its own half of L2 only by chance.
std::uint32_t lot_of(const ClusterRecord& record, const Survey& survey, const Schedule& schedule) {
  const bool stands_for_later_ones = !survey.sweeps.empty();
  if (!stands_for_later_ones && record.index < schedule.groups.size() * schedule.blocks_at_once) return 0;
  return scatter(record.index + (static_cast<std::uint64_t>(record.serial_time) << 32)) | 1;
}

Window& window_of(std::uint64_t cluster, const Stretch& stretch, Requests& requests) {
  if (stretch.head_end == stretch.end || cluster < std::midpoint(stretch.first, stretch.head_end))
    return requests.first;
  return cluster < stretch.head_end ? requests.steady : requests.last;
}

/// Also adds up the sectors of each window.
std::vector<TimedTouch> in_order_of_time(const Survey& survey, const Schedule& schedule, const Chip& chip,
                                         std::vector<Requests>& requests) {
  std::vector<TimedTouch> touches;
  for (std::uint32_t group = 0; group < schedule.groups.size(); ++group) {
    for (const DealtCluster& cluster : schedule.groups[group].clusters) {
      const ClusterRecord* record = survey.touches_of(cluster.index);
      if (record == nullptr) continue;
      const ClusterRun& run = *cluster.run;
      Window& window = window_of(cluster.index, survey.stretches[run.stretch], requests[run.stretch]);
      window.sectors += static_cast<double>(record->sectors);
      const double pace = cluster.duration / std::max(run.scale * static_cast<double>(run.record->serial_time), 1.0);
      const std::uint32_t lot = lot_of(*record, survey, schedule);
      for (const Touch& touch : record->touches) {
        const double time = cluster.start + touch.serial_time * pace;
        touches.push_back({time + drift_of(cluster, time, schedule, chip), &touch, group, lot, &window});
      }
    }
  }
  std::ranges::stable_sort(touches, {}, &TimedTouch::time);
  return touches;
}

/// The way from the SMs to L2, for the sampled lines.
class WayToL2 {
 public:
  WayToL2(const Schedule& schedule, const PreparedLaunch& launch, const Arch& arch)
      : schedule_(schedule), merge_window_(arch.chip.merge_window), pending_(arch.chip.gpcs.size() + 1) {
    const CompiledKernel& kernel = launch.kernel();
    for (std::uint32_t index = 0; index < kernel.roles.size(); ++index) {
      policies_.push_back(policy_of(kernel.program.instructions[index], kernel.roles[index],
                                    launch.survey_plan().stop_at(index).effect.signal));
    }
    const int lines = (arch.memory.l1.bytes - launch.footprint().carveout) / static_cast<int>(exec::kLineBytes);
    l1s_.assign(schedule.busy_sms(), mio::L1Cache(arch.memory.l1, std::max(lines / kLineSampling, 1)));
  }

  [[nodiscard]] bool reads(std::uint32_t instruction) const { return policies_[instruction].use != Use::write; }

  void pass(const TimedTouch& timed) {
    const Touch& touch = *timed.touch;
    const Policy& policy = policies_[touch.instruction];
    const int gpc = schedule_.groups[timed.group].gpc;
    Demand& demand = timed.window->demand[touch.instruction];
    unsigned sectors = touch.sectors;
    demand.touched += std::popcount(sectors);
    if (policy.uses_l1) {
      mio::L1Cache& l1 = l1s_[timed.group * schedule_.cluster_size + touch.rank];
      mio::L1Cache::Line& entry = l1.find(touch.line / kLineSampling);
      const unsigned absent = sectors & ~entry.sectors;
      if (absent != 0) l1.fill(entry, absent, 0);
      if (policy.use == Use::read) sectors = absent;
    }
    demand.asked += std::popcount(sectors);
    if (policy.use == Use::read && sectors != 0) {
      demand.delivered += std::popcount(sectors) * touch.receivers;
      demand.delivered_lines += touch.receivers;
    }
    demand.in_pairs += std::popcount(in_pairs(sectors));
    if (policy.use == Use::read && policy.merges && sectors != 0) {
      sectors = pending_[gpc].join(touch.line, sectors, timed.time, merge_window_);
    }
    if (sectors == 0) return;
    demand.sent += std::popcount(sectors);
    timed.window->requests.push_back(
        {{touch.line, static_cast<std::uint8_t>(sectors), touch.bytes_per_sector, static_cast<std::uint8_t>(gpc % 2),
          policy.use, policy.fetches_line, policy.evict_first, policy.op.fills_in_part(touch.bytes_per_sector)},
         touch.instruction,
         timed.lot});
  }

 private:
  const Schedule& schedule_;
  int merge_window_;
  std::vector<Policy> policies_;       ///< by instruction
  std::vector<mio::L1Cache> l1s_;      ///< by SM
  std::vector<PendingReads> pending_;  ///< by GPC
};

/// A long block has phases, and the first part of it shows only the first. Whole samples show how much each instruction
/// moves, and give the reads of the later phases their hit rates.
void add_late_phases(const Survey& survey, const Schedule& schedule, WayToL2& way, Requests& requests) {
  requests.sectors_by_instruction.resize(requests.late.demand.size());
  for (const ClusterRun& run : survey.runs) {
    for (const auto& [instruction, use] : run.record->uses) {
      requests.sectors_by_instruction[instruction] += static_cast<double>(run.count * use.sectors) * run.scale;
    }
  }
  std::vector<TimedTouch> touches;
  std::uint32_t group = 0;
  for (const ClusterRecord& sample : survey.samples) {
    for (const Touch& touch : sample.touches) {
      const std::uint32_t at = touch.instruction;
      const bool was_seen = requests.first.demand[at].touched + requests.steady.demand[at].touched > 0;
      if (!was_seen && way.reads(at))
        touches.push_back({schedule.end + touch.serial_time, &touch, group, 0, &requests.late});
    }
    group = (group + 1) % schedule.groups.size();
  }
  std::ranges::stable_sort(touches, {}, &TimedTouch::time);
  for (const TimedTouch& touch : touches) way.pass(touch);
  requests.late_share = std::min(ratio(survey.samples.size(), survey.clusters), 1.0);
}

/// One sampled line may be hot by itself, so it takes two to show a range. What a sweep moves on from never gets hot.
void count_lines(Window& window, std::span<const double> lines_further = {}) {
  std::unordered_map<std::uint64_t, double> reads;
  for (const auto& [access, instruction, lot] : window.requests) {
    const bool stays = lines_further.empty() || lines_further[instruction] == 0;
    reads[access.line] += access.use == Use::read && stays ? 1 : 0;
  }
  window.lines = reads.size();
  double hottest = 0;
  for (const auto& [line, count] : reads) {
    window.reads_of_hot_line = std::max(window.reads_of_hot_line, std::min(count, hottest));
    hottest = std::max(hottest, count);
  }
}

/// Of the steady window's stores, those that are the first to their sectors. The first window only marks sectors.
double share_of_fresh_stores(const Requests& requests) {
  std::unordered_map<std::uint64_t, unsigned> stored_by_line;
  double stored = 0;
  double fresh = 0;
  for (const Window* window : {&requests.first, &requests.steady}) {
    stored = fresh = 0;
    for (const auto& [access, instruction, lot] : window->requests) {
      if (access.use == Use::read) continue;
      unsigned& before = stored_by_line[access.line];
      stored += std::popcount(access.sectors);
      fresh += std::popcount(access.sectors & ~std::exchange(before, before | access.sectors));
    }
  }
  return stored > 0 ? fresh / stored : 1;
}

void add_sweeps(const Survey& survey, Requests& requests) {
  const std::uint64_t head = survey.stretches.front().head_end;
  const auto steady = static_cast<double>(head - std::midpoint<std::uint64_t>(0, head));
  requests.repeats = static_cast<double>(survey.clusters - head) / steady;
  for (const double lines : survey.sweeps) requests.lines_further.push_back(lines * steady);
}

}  // namespace

std::vector<Requests> requests_of(const Survey& survey, const Schedule& schedule, const PreparedLaunch& launch,
                                  const Arch& arch) {
  const Window empty{.demand = std::vector<Demand>(launch.kernel().roles.size())};
  std::vector<Requests> requests(
      survey.stretches.size(),
      {.first = empty, .steady = empty, .last = empty, .depth = survey.depth, .growth = survey.growth, .late = empty});
  for (const ClusterRun& run : survey.runs) {
    const double clusters = static_cast<double>(run.count) * run.scale;
    requests[run.stretch].sectors += clusters * static_cast<double>(run.record->sectors);
    requests[run.stretch].stored_sectors += clusters * static_cast<double>(run.record->stored_sectors);
  }
  WayToL2 way(schedule, launch, arch);
  for (const TimedTouch& touch : in_order_of_time(survey, schedule, arch.chip, requests)) way.pass(touch);
  if (survey.depth < 1) add_late_phases(survey, schedule, way, requests.front());
  if (!survey.sweeps.empty()) add_sweeps(survey, requests.front());
  for (Requests& stretch : requests) {
    if (survey.sweeps.empty() && stretch.steady.sectors > 0) stretch.fresh_stores = share_of_fresh_stores(stretch);
    count_lines(stretch.first);
    count_lines(stretch.steady, stretch.lines_further);
  }
  return requests;
}

}  // namespace smsp::grid
