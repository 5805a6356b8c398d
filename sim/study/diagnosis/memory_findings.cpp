#include <fmt/core.h>

#include "arch/resources.hpp"
#include "study/diagnosis/candidates.hpp"
#include "study/diagnosis/fixes.hpp"
#include "study/diagnosis/less_traffic.hpp"
#include "study/metrics/figures.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

/// A misaligned access takes one more sector, which is not what uncoalesced means.
constexpr double kUncoalesced = 1.5;
/// Conflicts that occupy the banks for this share of all cycles are reported, even if fixing them alone gains little.
constexpr double kPlainConflicts = 0.15;
/// A cache always loses a few lines early.
constexpr double kLeastShareFetchedAgain = 0.1;
/// A slice of L2 that is less busy with atomics than this holds nothing up.
constexpr double kBusySlice = 0.3;

bool is_spill(const Instruction& instruction) { return instruction.opcode == "LDL" || instruction.opcode == "STL"; }

/// Some loads or some stores, and the bytes that their lanes use in the whole grid.
struct UsedBytes {
  Indices indices;
  double bytes = 0;
};

UsedBytes used_by(const Evidence& evidence, const Indices& accesses, bool stores) {
  const double sms_like_last = ratio(evidence.gpu.instructions, evidence.result.instructions);
  UsedBytes used;
  for (const std::size_t index : accesses) {
    if ((evidence.role_at(index) == Role::global_store) != stores) continue;
    used.indices.push_back(index);
    used.bytes += sms_like_last * static_cast<double>(evidence.usage[index].ideal_sectors) * kBytesOfSector;
  }
  return used;
}

Fix with_less_traffic(JobChange change, UsedBytes loads, UsedBytes stores) {
  return [change = std::move(change), loads = std::move(loads), stores = std::move(stores)](Trial& trial) {
    trial.change_blocks(change);
    limit_loads(trial.conditions.traffic, loads.indices, loads.bytes);
    limit_stores(trial.conditions.traffic, stores.indices, stores.bytes);
  };
}

void check_uncoalesced(const Evidence& evidence, FindingCandidates& candidates) {
  const auto [indices, sectors] = evidence.rank_by_waste([&](std::size_t index) {
    const Usage& use = evidence.usage[index];
    const bool strides = ratio(use.sectors, use.ideal_sectors) >= kUncoalesced;
    return strides && !is_spill(evidence.code().instructions[index]) ? use.sectors - use.ideal_sectors : 0;
  });
  // An SM's share of device memory is about one sector in three cycles.
  if (3 * ratio(sectors, evidence.result.cycles) < kLeastWaste) return;
  const Usage& worst = evidence.usage[indices.front()];
  const bool stores = evidence.role_at(indices.front()) == Role::global_store;
  candidates.push_back(
      {evidence.finding_at(
           "uncoalesced_access", indices,
           fmt::format("An uncoalesced {} touches {} sectors for each request, where {} would do.",
                       stores ? "store" : "access", decimal(ratio(worst.sectors, worst.requests)),
                       decimal(ratio(worst.ideal_sectors, worst.requests))),
           stores ? "Let neighbouring lanes write neighbouring addresses: store vectors, or pass the tile "
                    "through shared memory and write whole rows, as a TMA store does."
                  : "Let neighbouring lanes touch neighbouring addresses: give threadIdx.x the contiguous "
                    "dimension, load vectors, keep a field in an array of its own, or pass the tile through shared "
                    "memory."),
       kLeastGainOfFix,
       with_less_traffic(coalescing(evidence.code(), indices), used_by(evidence, indices, false),
                         used_by(evidence, indices, true))});
}

void check_bank_conflicts(const Evidence& evidence, FindingCandidates& candidates) {
  const auto [indices, wavefronts] = evidence.rank_by_waste([&](std::size_t index) {
    const Usage& use = evidence.usage[index];
    const bool shared = evidence.role_at(index) != Role::constant_load;
    return shared ? use.wavefronts - std::min(use.wavefronts, use.ideal_wavefronts) : 0;
  });
  const double held = ratio(wavefronts, evidence.result.cycles);
  if (2 * held < kLeastWaste) return;
  const Usage& worst = evidence.usage[indices.front()];
  candidates.push_back(
      {evidence.finding_at("bank_conflicts", indices,
                           fmt::format("An access to shared memory has a {}-way bank conflict.",
                                       decimal(ratio(worst.wavefronts, worst.ideal_wavefronts))),
                           "Pad the rows of the tile, swizzle its columns, or change which elements a lane takes."),
       held >= kPlainConflicts ? 1 : kLeastGainOfFix, of_blocks(without_bank_conflicts(evidence.code(), indices))});
}

void check_spills(const Evidence& evidence, FindingCandidates& candidates) {
  const auto [indices, requests] = evidence.rank_by_waste([&](std::size_t index) {
    return is_spill(evidence.code().instructions[index]) ? evidence.usage[index].requests : 0;
  });
  const double share = ratio(requests, evidence.result.instructions);
  if (10 * share < kLeastWaste) return;
  candidates.push_back(
      {evidence.finding_at(
           "register_spills", indices,
           fmt::format("{} of the instructions load or store local memory, which holds spilled registers and "
                       "arrays with a variable index.",
                       percent(share)),
           "Allow more registers in __launch_bounds__, keep fewer values alive, or index arrays by constants."),
       kLeastGainOfFix,
       with_less_traffic(without_accesses(evidence.code(), indices), {used_by(evidence, indices, false).indices},
                         {used_by(evidence, indices, true).indices})});
}

void check_repeated_reads(const Evidence& evidence, FindingCandidates& candidates) {
  if (share_of(evidence.result, "device_memory") < kLeastWaste) return;
  const std::vector<double> again = bytes_fetched_again(evidence.grid, evidence.traffic);
  const auto [indices, bytes] = evidence.rank_by_waste([&](std::size_t index) { return again[index]; });
  const double share = ratio(bytes, evidence.traffic.device_read_bytes);
  if (share < kLeastShareFetchedAgain) return;
  candidates.push_back(
      {evidence.finding_at("repeated_reads", indices,
                           fmt::format("{} of the reads from device memory are of data that the launch has used "
                                       "before, and that has left L2 since.",
                                       percent(share, 0)),
                           "Keep the data in registers or shared memory until its last use, or let the blocks that "
                           "share it run at the same time."),
       kLeastGainOfFix, [again](Trial& trial) { keep_in_l2(trial.conditions.traffic, again); }});
}

/// A critical section still runs for one thread at a time.
void without_contention(Trial& trial, bool retries) {
  trial.arch = with_unlimited(std::move(trial.arch), "atomics");
  if (retries) trial.arch.chip.handover_cycles = 0;
}

void check_atomics(const Evidence& evidence, FindingCandidates& candidates) {
  const grid::Contention& contention = evidence.grid.survey.contention;
  const bool retries = evidence.gpu.bound == "retries";
  const bool is_one_slice_hot = share_of(evidence.result, "atomics") >= kBusySlice &&
                                contention.on_busiest_slice * evidence.arch.chip.l2_slices > 2;
  if (!retries && !is_one_slice_hot) return;
  const std::string text =
      retries ? "Many threads retry a compare-and-swap on one word, and only one of them succeeds at a time."
              : fmt::format(
                    "Atomics meet at a few addresses, so one of the {} slices of L2 carries out {} of their "
                    "work, one after another.",
                    evidence.arch.chip.l2_slices, percent(std::min(contention.on_busiest_slice, 1.0), 0));
  candidates.push_back(
      {evidence.finding_at("contended_atomics", {contention.busiest_atomic}, text,
                           fmt::format("{}ombine the values of a warp or a block first, so that one thread updates "
                                       "global memory for all, or spread the updates over several copies.",
                                       retries ? "Use a native atomic such as atomicAdd, c" : "C")),
       kLeastGainOfFix, [retries](Trial& trial) { without_contention(trial, retries); }});
}

}  // namespace

void add_memory_candidates(const Evidence& evidence, FindingCandidates& candidates) {
  for (const auto check :
       {check_repeated_reads, check_uncoalesced, check_bank_conflicts, check_spills, check_atomics}) {
    check(evidence, candidates);
  }
}

}  // namespace smsp
