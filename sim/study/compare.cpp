#include "study/compare.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <map>

#include "grid/parallel.hpp"
#include "study/examine.hpp"
#include "study/figures.hpp"
#include "study/wording.hpp"

namespace smsp {
namespace {

constexpr double kSameSpeed = 0.005;
constexpr double kSameMix = 0.01;

using Totals = std::map<std::string, double>;

/// A result's counts for one iteration, or for the whole run.
struct Side {
  double cycles = 0;
  double instructions = 0;
  double shared_wavefronts = 0;
  Totals opcodes;
  Totals stalls;
};

Side side_of(const Result& result, bool per_iteration) {
  const std::uint64_t iterations = per_iteration ? result.kernels.front().iterations.value_or(1) : 1;
  Side side{per_iteration ? steady_cycles(result).value_or(0) : static_cast<double>(result.cycles),
            ratio(result.instructions, iterations), ratio(result.shared_wavefronts, iterations)};
  for (const KernelResult& kernel : result.kernels) {
    for (const auto& line : kernel.listing) {
      if (line.executions > 0) side.opcodes[line.opcode] += ratio(line.executions, iterations);
    }
  }
  for (const auto& stall : result.stalls) side.stalls[std::string(stall.reason)] = ratio(stall.cycles, iterations);
  return side;
}

std::vector<Change> changes_between(const Totals& before, const Totals& after) {
  std::map<std::string, Change> by_name;
  for (const auto& [name, count] : before) by_name[name].before = count;
  for (const auto& [name, count] : after) by_name[name].after = count;
  std::vector<Change> changes;
  changes.reserve(by_name.size());
  for (const auto& [name, change] : by_name) changes.push_back({name, change.before, change.after});
  std::stable_sort(changes.begin(), changes.end(), [](const Change& a, const Change& b) {
    return std::pair(std::abs(a.after - a.before), a.after) > std::pair(std::abs(b.after - b.before), b.after);
  });
  return changes;
}

std::string what_changed_most(const Comparison& comparison) {
  if (std::abs(comparison.speedup - 1) < kSameSpeed) return "The two run at the same speed.";
  const Change& stall = comparison.stalls.front();
  const Change& opcode = comparison.opcodes.front();
  if (stall.name == "selected") {
    return fmt::format("What changed most: warps run {} instructions, {} above all.",
                       stall.after > stall.before ? "more" : "fewer", opcode.name);
  }
  auto text = fmt::format("What changed most: warps spend {} time {} ({})",
                          stall.after > stall.before ? "more" : "less", meaning_of_stall(stall.name), stall.name);
  if (std::abs(opcode.after - opcode.before) < kSameMix * comparison.instructions.before) {
    return text + ", with much the same instruction mix.";
  }
  return text + fmt::format(", and run {} {}.", opcode.after > opcode.before ? "more" : "fewer", opcode.name);
}

}  // namespace

Comparison compare(const Request& request, const std::string& after_file) {
  std::array requests = {request, request};
  requests[1].kernels.front().file = after_file;
  const std::array sources = {read_sources(requests[0]), read_sources(requests[1])};
  const bool derive_anew =
      settings_change_control(sources[0], requests[0]) || settings_change_control(sources[1], requests[1]);

  Comparison found{.before_file = request.kernels.front().file, .after_file = after_file};
  for_each_index(requests.size(), [&](std::size_t side) {
    requests[side].listing = true;
    requests[side].derive_control |= derive_anew;
    (side == 0 ? found.before : found.after) = examine(sources[side], requests[side]);
  });

  found.per_iteration = steady_cycles(found.before) && steady_cycles(found.after);
  const Side before = side_of(found.before, found.per_iteration);
  const Side after = side_of(found.after, found.per_iteration);
  found.cycles = {"cycles", before.cycles, after.cycles};
  found.instructions = {"warp instructions", before.instructions, after.instructions};
  found.shared_wavefronts = {"shared wavefronts", before.shared_wavefronts, after.shared_wavefronts};
  found.speedup = found.before.gpu && found.after.gpu ? speedup_over(found.before, found.after)
                                                      : ratio(before.cycles, after.cycles);
  found.opcodes = changes_between(before.opcodes, after.opcodes);
  found.stalls = changes_between(before.stalls, after.stalls);
  found.verdict = what_changed_most(found);
  for (Result* result : {&found.before, &found.after}) {
    append_new(found.assumptions, result->assumptions);
    for (KernelResult& kernel : result->kernels) kernel.listing.clear();
  }
  if (derive_anew) found.assumptions.emplace_back(kControlDerivedForSettings);
  if (found.per_iteration && before.instructions != after.instructions) {
    found.assumptions.emplace_back(
        "One turn of each loop does the same work. If they are unrolled differently, compare launches with --block.");
  }
  return found;
}

}  // namespace smsp
