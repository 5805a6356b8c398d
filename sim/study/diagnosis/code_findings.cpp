#include <fmt/core.h>

#include <numeric>

#include "study/diagnosis/candidates.hpp"
#include "study/metrics/figures.hpp"
#include "study/metrics/instruction_profiler.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

/// A smaller gain is lost among the model's errors.
constexpr double kLeastGainOfFix = 1.03;
/// A misaligned access takes one more sector, which is not what uncoalesced means.
constexpr double kUncoalesced = 1.5;
/// Waste that keeps its unit busy for a smaller share of all cycles is not worth another run.
constexpr double kLeastWaste = 0.03;
/// Conflicts that occupy the banks for this share of all cycles are reported, even if fixing them alone gains little.
constexpr double kPlainConflicts = 0.15;
constexpr double kLeastIdleLanes = 0.15;

using Indices = std::vector<std::size_t>;

/// The instructions that a kind of waste lies in, the worst first.
struct WastefulInstructions {
  Indices indices;
  double waste = 0;
};

template <class Waste>
WastefulInstructions rank_by_waste(const Evidence& evidence, Waste waste_of) {
  WastefulInstructions found;
  for (std::size_t index = 0; index < evidence.usage.size(); ++index) {
    const auto waste = static_cast<double>(waste_of(index));
    if (waste > 0) found.indices.push_back(index);
    found.waste += waste;
  }
  std::ranges::stable_sort(found.indices, std::greater<>(), waste_of);
  return found;
}

const Program& code_of(const Evidence& evidence) { return evidence.grid.launch->kernel().program; }

Role role_at(const Evidence& evidence, std::size_t index) { return evidence.grid.launch->kernel().roles[index]; }

bool is_spill(const Instruction& instruction) { return instruction.opcode == "LDL" || instruction.opcode == "STL"; }

bool rests_on_guess(const Evidence& evidence, std::size_t index) {
  return std::ranges::any_of(evidence.what_if.guesses(), [&](const exec::Assumption& guess) {
    return guess.instruction == index && guess.what != exec::Assumed::guard;
  });
}

Finding finding_at(const Evidence& evidence, std::string kind, const Indices& indices, std::string text,
                   std::string cure) {
  const Instruction& worst = code_of(evidence).instructions[indices.front()];
  if (rests_on_guess(evidence, indices.front())) text += " That rests on a guess about loaded data.";
  Finding finding{std::move(kind), {}, worst.text, source_name(worst.source), std::move(text), std::move(cure)};
  for (const std::size_t index : indices) finding.addresses.push_back(code_of(evidence).instructions[index].address);
  return finding;
}

std::function<double()> gain_of_fix(const Evidence& evidence, JobChange change, bool moves_fewer_bytes) {
  return [&what_if = evidence.what_if, change = std::move(change), moves_fewer_bytes] {
    return what_if.speedup_with({.change = change, .moves_fewer_bytes = moves_fewer_bytes});
  };
}

void check_uncoalesced(const Evidence& evidence, FindingCandidates& candidates) {
  const auto [indices, sectors] = rank_by_waste(evidence, [&](std::size_t index) {
    const Usage& use = evidence.usage[index];
    const bool strides = ratio(use.sectors, use.ideal_sectors) >= kUncoalesced;
    return strides && !is_spill(code_of(evidence).instructions[index]) ? use.sectors - use.ideal_sectors : 0;
  });
  // An SM's share of device memory is about one sector in three cycles.
  if (3 * ratio(sectors, evidence.result.cycles) < kLeastWaste) return;
  const Usage& worst = evidence.usage[indices.front()];
  const bool stores = role_at(evidence, indices.front()) == Role::global_store;
  candidates.push_back(
      {finding_at(evidence, "uncoalesced_access", indices,
                  fmt::format("An uncoalesced {} touches {} sectors for each request, where {} would do.",
                              stores ? "store" : "access", decimal(ratio(worst.sectors, worst.requests)),
                              decimal(ratio(worst.ideal_sectors, worst.requests))),
                  stores ? "Let neighbouring lanes write neighbouring addresses: store vectors, or pass the tile "
                           "through shared memory and write whole rows, as a TMA store does."
                         : "Let neighbouring lanes touch neighbouring addresses: give threadIdx.x the contiguous "
                           "dimension, load vectors, or pass the tile through shared memory."),
       kLeastGainOfFix, gain_of_fix(evidence, coalescing(code_of(evidence), indices), true)});
}

void check_bank_conflicts(const Evidence& evidence, FindingCandidates& candidates) {
  const auto [indices, wavefronts] = rank_by_waste(evidence, [&](std::size_t index) {
    const Usage& use = evidence.usage[index];
    const bool shared = role_at(evidence, index) != Role::constant_load;
    return shared ? use.wavefronts - std::min(use.wavefronts, use.ideal_wavefronts) : 0;
  });
  const double held = ratio(wavefronts, evidence.result.cycles);
  if (2 * held < kLeastWaste) return;
  const Usage& worst = evidence.usage[indices.front()];
  candidates.push_back(
      {finding_at(evidence, "bank_conflicts", indices,
                  fmt::format("An access to shared memory has a {}-way bank conflict.",
                              decimal(ratio(worst.wavefronts, worst.ideal_wavefronts))),
                  "Pad the rows of the tile, swizzle its columns, or change which elements a lane takes."),
       held >= kPlainConflicts ? 1 : kLeastGainOfFix,
       gain_of_fix(evidence, without_bank_conflicts(code_of(evidence), indices), false)});
}

void check_spills(const Evidence& evidence, FindingCandidates& candidates) {
  const auto [indices, requests] = rank_by_waste(evidence, [&](std::size_t index) {
    return is_spill(code_of(evidence).instructions[index]) ? evidence.usage[index].requests : 0;
  });
  const double share = ratio(requests, evidence.result.instructions);
  if (10 * share < kLeastWaste) return;
  candidates.push_back(
      {finding_at(evidence, "register_spills", indices,
                  fmt::format("{} of the instructions load or store local memory, which holds spilled registers and "
                              "arrays with a variable index.",
                              percent(share)),
                  "Allow more registers in __launch_bounds__, keep fewer values alive, or index arrays by constants."),
       kLeastGainOfFix, gain_of_fix(evidence, without_accesses(code_of(evidence), indices), true)});
}

/// When ptxas cannot prove that a wgmma's registers are left alone, it waits for each wgmma before the next.
void check_serialized_wgmma(const Evidence& evidence, FindingCandidates& candidates) {
  const auto executions_of = [&](Role role) {
    return rank_by_waste(evidence, [&](std::size_t index) {
      const std::vector<Operand>& operands = code_of(evidence).instructions[index].operands;
      const bool leaves_some = role == Role::wgmma_wait && !operands.empty() && operands.back().value > 0;
      return role_at(evidence, index) == role && !leaves_some ? evidence.usage[index].executions : 0;
    });
  };
  const WastefulInstructions wgmmas = executions_of(Role::wgmma);
  const WastefulInstructions waits = executions_of(Role::wgmma_wait);
  if (ratio(waits.waste, wgmmas.waste) < 0.75) return;
  candidates.push_back(
      {finding_at(evidence, "serialized_wgmma", wgmmas.indices, "Each wgmma is waited for before the next one starts.",
                  "Commit several before one wait, and leave their accumulators alone until then. If "
                  "ptxas serialised them, its warning says why."),
       kLeastGainOfFix, gain_of_fix(evidence, overlapping_wgmma(waits.indices), false)});
}

/// The kernel cannot be run again without its divergence, so the gain is estimated as that of issuing only full warps,
/// as far as memory allows.
void check_divergence(const Evidence& evidence, FindingCandidates& candidates) {
  const double lanes =
      rank_by_waste(evidence, [&](std::size_t index) { return evidence.usage[index].idle_lanes; }).waste;
  const double idle = ratio(lanes / kWarpLanes, evidence.result.instructions);
  const Indices branches =
      rank_by_waste(evidence, [&](std::size_t index) { return evidence.usage[index].splits; }).indices;
  if (idle < kLeastIdleLanes || branches.empty()) return;
  // Lanes that sit out an access do not shorten the wait for it.
  double of_memory = std::max(share_of(evidence.result, "l2"), share_of(evidence.result, "device_memory"));
  for (const WaitShare& wait : evidence.result.waits) {
    if (wait.cause == "global_memory") of_memory = std::max(of_memory, wait.share);
  }
  const double speedup = 1 / (1 - idle * (1 - of_memory));
  candidates.push_back({finding_at(evidence, "divergence", branches,
                                   fmt::format("The lanes of a warp go different ways at a branch, and {} of them sit "
                                               "out the average instruction.",
                                               percent(idle, 0)),
                                   "Give the lanes of a warp work that takes the same path."),
                        1 / (1 - kLeastIdleLanes / 2), [speedup] { return speedup; }});
}

}  // namespace

void add_code_candidates(const Evidence& evidence, FindingCandidates& candidates) {
  for (const auto check :
       {check_uncoalesced, check_bank_conflicts, check_spills, check_serialized_wgmma, check_divergence}) {
    check(evidence, candidates);
  }
}

}  // namespace smsp
