#include <fmt/core.h>

#include "study/diagnosis/candidates.hpp"
#include "study/diagnosis/fixes.hpp"
#include "study/diagnosis/full_warps.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"
#include "support/words.hpp"

namespace smsp {
namespace {

constexpr double kLeastIdleLanes = 0.15;
/// With this share of the instructions, FP64 is reported even if it costs little here, since most GPUs have far less.
constexpr double kPlainFp64 = 0.1;

/// When ptxas cannot prove that a wgmma's registers are left alone, it waits for each wgmma before the next.
void check_serialized_wgmma(const Evidence& evidence, FindingCandidates& candidates) {
  const auto executions_of = [&](Role role) {
    return evidence.rank_by_waste([&](std::size_t index) {
      const std::vector<Operand>& operands = evidence.code().instructions[index].operands;
      const bool leaves_some = role == Role::wgmma_wait && !operands.empty() && operands.back().value > 0;
      return evidence.role_at(index) == role && !leaves_some ? evidence.usage[index].executions : 0;
    });
  };
  const WastefulInstructions wgmmas = executions_of(Role::wgmma);
  const WastefulInstructions waits = executions_of(Role::wgmma_wait);
  if (ratio(waits.waste, wgmmas.waste) < 0.75) return;
  candidates.push_back(
      {evidence.finding_at("serialized_wgmma", wgmmas.indices, "Each wgmma is waited for before the next one starts.",
                           "Commit several before one wait, and leave their accumulators alone until then. If "
                           "ptxas serialised them, its warning says why."),
       kLeastGainOfFix, of_blocks(overlapping_wgmma(waits.indices))});
}

void check_divergence(const Evidence& evidence, FindingCandidates& candidates) {
  const double lanes =
      evidence.rank_by_waste([&](std::size_t index) { return evidence.usage[index].idle_lanes; }).waste;
  const double idle = ratio(lanes / kWarpLanes, evidence.result.instructions);
  const Indices branches =
      evidence.rank_by_waste([&](std::size_t index) { return evidence.usage[index].splits; }).indices;
  if (idle < kLeastIdleLanes || branches.empty()) return;
  candidates.push_back(
      {evidence.finding_at("divergence", branches,
                           fmt::format("The lanes of a warp go different ways at a branch, and {} of them sit out the "
                                       "average instruction.",
                                       percent(idle, 0)),
                           "Give the lanes of a warp work that takes the same path."),
       1 / (1 - kLeastIdleLanes / 2), full_warps(evidence.grid.launch->kernel(), evidence.usage)});
}

/// F2F names the type of its result first.
bool converts(const Instruction& instruction, std::string_view from, std::string_view to) {
  const std::vector<std::string>& types = instruction.modifiers;
  return instruction.opcode == "F2F" && instruction.has(from) &&
         std::ranges::find(types, to) < std::ranges::find(types, from);
}

/// Floats that become doubles and then floats again are nearly always the work of a literal or of a function's name.
void check_fp64(const Evidence& evidence, FindingCandidates& candidates) {
  const auto executions_where = [&](auto is_wanted) {
    return evidence.rank_by_waste([&](std::size_t index) {
      return is_wanted(evidence.code().instructions[index]) ? evidence.usage[index].executions : 0;
    });
  };
  const Indices widening =
      executions_where([](const Instruction& each) { return converts(each, "F32", "F64"); }).indices;
  const Indices narrowing =
      executions_where([](const Instruction& each) { return converts(each, "F64", "F32"); }).indices;
  if (widening.empty() || narrowing.empty()) return;
  const auto [doubles, executions] = executions_where([](const Instruction& each) {
    return is_one_of(each.opcode, {"DADD", "DMUL", "DFMA", "DSETP", "DMNMX"}) ||
           (each.opcode == "F2F" && each.has("F64"));
  });
  const double share = ratio(executions, evidence.result.instructions);
  candidates.push_back(
      {evidence.finding_at(
           "accidental_fp64", widening,
           fmt::format("Floats are converted to double and back, and {} of the instructions are for FP64.",
                       percent(share, 0)),
           "If single precision will do, write literals as 1e-6f, and call sqrtf, expf and the like."),
       share >= kPlainFp64 ? 1 : kLeastGainOfFix,
       of_blocks(in_single_precision(evidence.code(), evidence.arch, doubles))});
}

}  // namespace

void add_code_candidates(const Evidence& evidence, FindingCandidates& candidates) {
  for (const auto check : {check_serialized_wgmma, check_divergence, check_fp64}) check(evidence, candidates);
}

}  // namespace smsp
