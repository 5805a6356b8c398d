#include "study/metrics/throughput.hpp"

#include <algorithm>
#include <numeric>

#include "study/metrics/instruction_profiler.hpp"
#include "study/metrics/operations.hpp"
#include "support/ratio.hpp"

namespace smsp {
namespace {

/// The caches are simulated for a sample of the lines, so a rate needs this many sectors to mean anything.
constexpr double kSectorsForHitRate = 64 * grid::kLineSampling;

bool is_local_access(const Instruction& instruction) {
  return instruction.opcode == "LDL" || instruction.opcode == "STL";
}

bool is_mma_of_pair(const Instruction& instruction) { return instruction.traits().is_mma() && instruction.has("2CTA"); }

class ThroughputFinder {
 public:
  ThroughputFinder(Result& result, const Scenario& scenario, const Outcome& outcome, std::span<const Usage> usage)
      : result_(result),
        gpu_(result.gpu.value_or(GpuResult{})),
        outcome_(outcome),
        arch_(scenario.arch),
        grid_(*scenario.subjects.front().grid),
        traffic_(scenario.subjects.front().conditions.traffic),
        code_(grid_.launch->kernel().program.instructions),
        roles_(grid_.launch->kernel().roles),
        usage_(usage),
        work_on_gpu_(std::ranges::any_of(code_, is_mma_of_pair) ? outcome.all_sms.instructions : gpu_.instructions),
        sms_like_last_(ratio(work_on_gpu_, result.instructions)) {}

  void add_all() {
    add_accesses();
    add_units_of_sms();
    add_l2_and_device_memory();
    add_other_shared_units();
    add_arithmetic();
    add_waits();
    std::erase_if(result_.throughput, [](const Throughput& each) { return each.share == 0; });
    std::ranges::stable_sort(result_.throughput, std::greater<>(), &Throughput::share);
  }

 private:
  void add_share(std::string resource, double share) {
    result_.throughput.push_back({std::move(resource), std::min(share, 1.0)});
  }

  void add_level(std::string level, double bytes, std::optional<double> hit_rate = std::nullopt) {
    result_.memory.push_back({std::move(level), bytes, ratio(bytes, 1000 * result_.microseconds), hit_rate});
  }

  static std::optional<double> hit_rate_of(double missed_sectors, double sectors) {
    if (sectors < kSectorsForHitRate) return std::nullopt;
    return std::clamp(1 - missed_sectors / sectors, 0.0, 1.0);
  }

  void add_accesses() {
    for (std::size_t index = 0; index < usage_.size(); ++index) {
      const Usage& use = usage_[index];
      const std::uint64_t sectors = use.sectors + use.bulk_sectors;
      if (sectors == 0) continue;
      const std::uint64_t requests = use.sectors > 0 ? use.requests : use.executions;
      const double all_sectors = static_cast<double>(sectors) * sms_like_last_;
      GlobalAccess& access = result_.accesses.emplace_back(GlobalAccess{
          code_[index].address, code_[index].text, source_name(code_[index].source), all_sectors * kBytesOfSector,
          ratio(sectors, requests), ratio(use.ideal_sectors + use.bulk_sectors, requests)});
      l1_sectors_ += static_cast<double>(use.sectors) * sms_like_last_;
      const bool reads = roles_[index] == Role::global_load || roles_[index] == Role::async_copy ||
                         grid_.requests.front().first.demand[index].delivered > 0;
      if (!reads || is_local_access(code_[index])) continue;
      const double past_l1 = traffic_.bytes[index].past_l1 / kBytesOfSector;
      access.l2_hit_rate = hit_rate_of(traffic_.by_instruction[index].miss_rate * past_l1, past_l1);
      if (use.sectors == 0) continue;
      access.l1_hit_rate = hit_rate_of(past_l1, all_sectors);
      l1_read_sectors_ += all_sectors;
      l1_missed_sectors_ += past_l1;
    }
    std::ranges::stable_sort(result_.accesses, std::greater<>(), &GlobalAccess::bytes);
  }

  /// `all_sms` takes each block of a cluster to be as long as the longest, and the grid's own count corrects that.
  [[nodiscard]] double share_of_all_sms(std::uint64_t busy_cycles, int units_of_sm) const {
    return ratio(busy_cycles, gpu_.elapsed_cycles) / (units_of_sm * arch_.sms) *
           ratio(work_on_gpu_, outcome_.all_sms.instructions);
  }

  [[nodiscard]] double share_of_pipe(std::size_t pipe) const {
    const int shared_by = arch_.pipes[pipe].shared_by;
    return share_of_all_sms(outcome_.all_sms.pipes[pipe].busy_cycles,
                            (arch_.sub_partitions + shared_by - 1) / shared_by);
  }

  void add_units_of_sms() {
    const std::optional<int> banks = arch_.pipe_of(Role::shared_load);
    if (banks && !usage_.empty()) add_banks(*banks);
    add_share("issue", share_of_all_sms(outcome_.all_sms.issue_cycles, arch_.sub_partitions));
    for (std::size_t pipe = 0; pipe < arch_.pipes.size(); ++pipe) {
      add_share("pipe." + arch_.pipes[pipe].name, share_of_pipe(pipe));
    }
  }

  /// Shared memory and L1 are one data array. Its busy cycles that L1 does not account for are charged to shared
  /// memory, which includes the operands that asynchronous MMAs read there.
  void add_banks(int pipe) {
    const double busy_cycles = result_.pipes[pipe].utilization * static_cast<double>(result_.cycles);
    double of_l1 = 0;
    bool uses_shared_memory = false;
    for (std::size_t index = 0; index < usage_.size(); ++index) {
      const Role role = roles_[index];
      if (role != Role::async_copy) of_l1 += static_cast<double>(usage_[index].l1_wavefronts);
      uses_shared_memory |= usage_[index].executions > 0 && (is_shared_access(role) || is_async_mma(role) ||
                                                             role == Role::shuffle || role == Role::async_copy);
    }
    of_l1 = std::min(of_l1, busy_cycles);
    const double of_shared = uses_shared_memory ? busy_cycles - of_l1 : 0;
    add_share("shared_memory", share_of_pipe(pipe) * ratio(of_shared, busy_cycles));
    add_share("l1", share_of_pipe(pipe) * ratio(busy_cycles - of_shared, busy_cycles));
    add_level("shared_memory", of_shared * kBytesOfWavefront * sms_like_last_);
    add_level("l1", l1_sectors_ * kBytesOfSector, hit_rate_of(l1_missed_sectors_, l1_read_sectors_));
  }

  /// Of L2's slices and the ways into the GPCs, the busier counts. Device memory has a clock of its own.
  void add_l2_and_device_memory() {
    const OuterMemorySystem& outer = arch_.memory.outer;
    const double into_gpc = ratio(traffic_.cycles_of_one_gpc(arch_), arch_.chip.gpcs.size());
    const double device_bytes = traffic_.device_read_bytes + traffic_.device_write_bytes;
    add_share("l2", std::max(ratio(traffic_.microseconds_of_slices(arch_), result_.microseconds),
                             ratio(into_gpc, gpu_.elapsed_cycles)));
    add_share("device_memory", ratio(device_bytes / outer.device_bytes / arch_.clock_mhz, result_.microseconds));
    add_level("l2", traffic_.answered_bytes + traffic_.stored_bytes,
              hit_rate_of(traffic_.device_read_bytes / kBytesOfSector, traffic_.answered_bytes / kBytesOfSector));
    add_level("device_memory", device_bytes);
  }

  void add_other_shared_units() {
    for (const grid::Bound unit : {grid::Bound::atomics, grid::Bound::link_to_device, grid::Bound::link_to_host}) {
      double held = 0;
      for (const grid::LikeClusters& run : outcome_.workload->runs)
        held += static_cast<double>(run.count) * run.holds[unit];
      add_share(std::string(grid::kBoundNames.at(static_cast<std::size_t>(unit))), ratio(held, result_.microseconds));
    }
  }

  /// How many times the whole GPU runs an instruction for each execution in `usage_`. Other blocks may run another mix
  /// than those that were watched, so this goes by the instruction's pipes.
  [[nodiscard]] double executions_on_gpu(const Instruction& instruction) const {
    double watched = 0;
    double on_all_sms = 0;
    for (const int pipe : arch_.class_of(instruction)->pipes) {
      watched += static_cast<double>(outcome_.simulated.pipes[pipe].instructions);
      on_all_sms += static_cast<double>(outcome_.all_sms.pipes[pipe].instructions);
    }
    if (watched == 0) return sms_like_last_;
    return sms_like_last_ * ratio(on_all_sms, outcome_.all_sms.instructions) /
           ratio(watched, outcome_.simulated.instructions);
  }

  void add_arithmetic() {
    std::vector<Arithmetic>& kinds = result_.arithmetic;
    for (std::size_t index = 0; index < usage_.size(); ++index) {
      const Usage& use = usage_[index];
      const std::uint64_t executions = roles_[index] == Role::tcgen05_mma ? use.products : use.executions;
      const auto operations = executions > 0 ? operations_of(code_[index], arch_, use.descriptor) : std::nullopt;
      if (!operations) continue;
      auto kind = std::ranges::find(kinds, operations->kind, &Arithmetic::kind);
      if (kind == kinds.end()) kind = kinds.insert(kind, {std::string(operations->kind)});
      kind->operations += operations->count * static_cast<double>(executions) * executions_on_gpu(code_[index]);
      kind->teraflops = ratio(kind->operations / 1e6, result_.microseconds);
      kind->peak_teraflops = std::max(
          kind->peak_teraflops, operations->peak_per_cycle * arch_.sub_partitions * arch_.sms * gpu_.clock_mhz / 1e6);
      if (operations->kind == "tensor") matrix_warps_ |= use.warps;
    }
    std::ranges::stable_sort(kinds, std::greater<>(), &Arithmetic::operations);
  }

  /// A producer warp is meant to wait. So where only some warps run MMAs, only their waits count.
  void add_waits() {
    WaitCycles sums{};
    for (const Usage& use : usage_) {
      if (matrix_warps_ != 0 && (use.warps & matrix_warps_) == 0) continue;
      std::ranges::transform(sums, use.waits, sums.begin(), std::plus<>());
    }
    const double all = std::accumulate(sums.begin(), sums.end(), 0.0);
    for (std::size_t wait = 0; wait < sums.size(); ++wait) {
      if (sums[wait] > 0) result_.waits.push_back({kWaits[wait].name, ratio(sums[wait], all)});
    }
    std::ranges::stable_sort(result_.waits, std::greater<>(), &WaitShare::share);
  }

  Result& result_;
  GpuResult gpu_;
  const Outcome& outcome_;
  const Arch& arch_;
  const grid::Grid& grid_;
  const grid::Traffic& traffic_;
  const std::vector<Instruction>& code_;
  const std::vector<Role>& roles_;
  std::span<const Usage> usage_;
  /// In instructions. The second block of a pair issues fewer, but loads and multiplies as much as the first.
  std::uint64_t work_on_gpu_;
  double sms_like_last_;  ///< the work of the whole GPU over that of the SM that ends last
  double l1_sectors_ = 0;
  double l1_read_sectors_ = 0;
  double l1_missed_sectors_ = 0;
  std::uint32_t matrix_warps_ = 0;
};

}  // namespace

void add_throughput(Result& result, const Scenario& scenario, const Outcome& outcome, std::span<const Usage> usage) {
  ThroughputFinder(result, scenario, outcome, usage).add_all();
}

}  // namespace smsp
