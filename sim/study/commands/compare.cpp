#include "study/commands/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "study/commands/doubt.hpp"
#include "study/commands/examine.hpp"
#include "study/metrics/figures.hpp"
#include "study/wording/terms.hpp"
#include "support/parallel.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr double kSameMix = 0.01;
constexpr double kSmallestPartOfSpeedup = 0.1;
constexpr int kPhasesOfGate = 4;

using Totals = std::map<std::string, double>;

/// A result's counts for one iteration, or for the whole run.
struct SideTotals {
  double cycles = 0;
  double instructions = 0;
  double shared_wavefronts = 0;
  Totals opcodes;
  Totals stalls;
};

SideTotals side_of(const Result& result, bool per_iteration) {
  const std::uint64_t iterations = per_iteration ? result.kernels.front().iterations.value_or(1) : 1;
  SideTotals side{per_iteration ? steady_cycles(result).value_or(0) : static_cast<double>(result.cycles),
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

std::vector<std::string> findings_only_in(const Result& own, const Result& other) {
  std::vector<std::string> kinds;
  for (const Finding& finding : own.findings) {
    const bool in_both = std::ranges::count(other.findings, finding.kind, &Finding::kind) > 0;
    if (!in_both && own.arch == other.arch) kinds.emplace_back(finding_in_words(finding.kind));
  }
  return kinds;
}

/// Device memory's nominal rate, which its share of the peak is taken of.
double peak_of_device_memory(const Result& result) {
  const auto level = std::ranges::find(result.memory, "device_memory", &MemoryTraffic::level);
  return ratio(level->gigabytes_per_second, share_of(result, "device_memory"));
}

/// What two GPUs differ in, if that explains more of the speed-up than what the warps do.
std::optional<std::string> difference_of_gpus(const Comparison& comparison) {
  constexpr double kBoundByMemory = 0.6;
  const Result& before = comparison.before;
  const Result& after = comparison.after;
  if (!before.gpu || !after.gpu) return std::nullopt;
  struct Difference {
    std::string_view name;
    std::string_view unit;
    double before = 0;
    double after = 0;
  };
  std::vector<Difference> differences = {{"the clock", " MHz", before.gpu->clock_mhz, after.gpu->clock_mhz}};
  if (before.gpu->sms != after.gpu->sms && before.gpu->blocks == after.gpu->blocks) {
    differences.push_back({"the SMs at work", "", 1.0 * before.gpu->busy_sms, 1.0 * after.gpu->busy_sms});
  }
  if (std::min(share_of(before, "device_memory"), share_of(after, "device_memory")) >= kBoundByMemory) {
    differences = {{"device memory's bandwidth", " GB/s", peak_of_device_memory(before), peak_of_device_memory(after)}};
  }
  const auto part_of_speedup = [&](const Difference& each) {
    return std::log(each.after / each.before) / std::log(comparison.speedup);
  };
  std::ranges::stable_sort(differences, std::greater<>(), part_of_speedup);
  std::vector<std::string> phrases;
  double explained = 0;
  for (const Difference& each : differences) {
    if (part_of_speedup(each) < kSmallestPartOfSpeedup) break;
    explained += part_of_speedup(each);
    phrases.push_back(fmt::format("{} ({}{} against {})", each.name, grouped(std::llround(each.after)), each.unit,
                                  grouped(std::llround(each.before))));
  }
  return explained < 0.5 ? std::nullopt : std::optional(fmt::format("What changed most: {}.", listed(phrases)));
}

std::string what_changed_most(const Comparison& comparison) {
  if (std::abs(comparison.speedup - 1) < kSameSpeed) return "The two run at the same speed.";
  if (const std::optional<std::string> difference = difference_of_gpus(comparison)) return *difference;
  if (const auto kinds = findings_only_in(comparison.before, comparison.after);
      comparison.speedup > 1 && !kinds.empty()) {
    return fmt::format("What changed most: B no longer loses time to {}.", listed(kinds));
  }
  if (const auto kinds = findings_only_in(comparison.after, comparison.before);
      comparison.speedup < 1 && !kinds.empty()) {
    return fmt::format("What changed most: B loses time to {}, and A does not.", listed(kinds));
  }
  // A stall that grows on the faster side only fills time that something else has freed.
  const auto cause = std::ranges::find_if(
      comparison.stalls, [&](const Change& each) { return (each.after < each.before) == (comparison.speedup > 1); });
  if (cause == comparison.stalls.end()) {
    return fmt::format("What changed most: B keeps {} warps at work.", comparison.speedup > 1 ? "more" : "fewer");
  }
  const Change& stall = *cause;
  const Change& opcode = comparison.opcodes.front();
  if (stall.name == "selected") {
    return fmt::format("What changed most: warps run {} instructions, {} above all.",
                       stall.after > stall.before ? "more" : "fewer", opcode.name);
  }
  auto text =
      fmt::format("What changed most: warps spend {} time {} ({})", stall.after > stall.before ? "more" : "less",
                  meaning_in(comparison.before, stall.name), stall.name);
  if (std::abs(opcode.after - opcode.before) < kSameMix * comparison.instructions.before) {
    return text + ", with much the same instruction mix.";
  }
  return text + fmt::format(", and run {} {}.", opcode.after > opcode.before ? "more" : "fewer", opcode.name);
}

Range range_of_capture(const CaptureResult& capture) {
  const double measured = ratio(capture.library_microseconds(), capture.microseconds);
  Range sum{measured, measured};
  for (const CaptureResult::Row& row : capture.launches) {
    const auto* result = std::get_if<Result>(&row.outcome);
    if (result == nullptr || row.device != capture.busiest) continue;
    const double weight = ratio(result->microseconds, capture.microseconds);
    const Range range = range_over_phases(*result);
    sum = {sum.lowest + weight * range.lowest, sum.highest + weight * range.highest};
  }
  return sum;
}

/// Launches with the same kernel pair up in order, and so do those that lie between two such pairs.
std::vector<CaptureComparison::Pair> pair_launches(const CaptureResult& before, const CaptureResult& after) {
  constexpr std::size_t kFarthestMatch = 64;
  const auto& first = before.launches;
  const auto& second = after.launches;
  std::vector<CaptureComparison::Pair> pairs;
  std::size_t a = 0;
  std::size_t b = 0;
  const auto next_match = [&] {
    if (first.size() == second.size()) return std::pair(a, b);
    for (std::size_t skipped = 0; skipped < kFarthestMatch; ++skipped) {
      for (std::size_t in_first = 0; in_first <= skipped; ++in_first) {
        const std::pair at(a + in_first, b + skipped - in_first);
        if (at.first < first.size() && at.second < second.size() && first[at.first].kernel == second[at.second].kernel)
          return at;
      }
    }
    return std::pair(a, b);
  };
  const auto take = [](std::size_t& index, std::size_t end) {
    return index < end ? std::optional(index++) : std::nullopt;
  };
  while (a < first.size() || b < second.size()) {
    const auto [match_a, match_b] = next_match();
    while (a < match_a || b < match_b) pairs.push_back({take(a, match_a), take(b, match_b)});
    pairs.push_back({take(a, first.size()), take(b, second.size())});
  }
  return pairs;
}

double doubt_of_sums(const CaptureComparison& comparison) {
  const auto result_in = [](const CaptureResult& capture, std::optional<std::size_t> launch) {
    return launch ? std::get_if<Result>(&capture.launches[*launch].outcome) : nullptr;
  };
  double microseconds = 0;
  for (const auto& [first, second] : comparison.pairs) {
    const Result* before = result_in(comparison.before, first);
    const Result* after = result_in(comparison.after, second);
    if (before != nullptr && after != nullptr) {
      const auto [shorter, longer] = std::minmax(before->microseconds, after->microseconds);
      if (longer > shorter * (1 + kSameSpeed)) microseconds += shorter * doubt_between(*before, *after);
    } else if (const Result* only = before != nullptr ? before : after) {
      microseconds += only->microseconds * doubt_of(*only);
    }
  }
  return ratio(microseconds, std::min(comparison.before.microseconds, comparison.after.microseconds));
}

}  // namespace

Range range_over_phases(const Result& result) {
  const auto cycles = static_cast<double>(result.cycles);
  const Range range = result.cycles_range.value_or(Range{cycles, cycles});
  return {ratio(range.lowest, cycles), ratio(range.highest, cycles)};
}

Query with_phases(Query query) {
  query.phases = std::max(query.phases, kPhasesOfGate);
  query.findings = query.listing = false;
  return query;
}

std::optional<Gate> gate_for(std::optional<double> max_slowdown, double speedup,
                             const std::function<Range(std::size_t side)>& range_of) {
  if (!max_slowdown) return std::nullopt;
  Gate gate{*max_slowdown, ratio(1, speedup) - 1};
  if (!gate.passed()) gate.noise = (1 + gate.slowdown) * (1 - ratio(range_of(1).lowest, range_of(0).highest));
  return gate;
}

bool is_within_doubt(double speedup, double doubt) {
  const double difference = std::max(speedup, ratio(1, speedup)) - 1;
  return difference >= kSameSpeed && difference < doubt;
}

CaptureComparison compare_captures(const CompareQuery& query) {
  CaptureComparison found{simulate_capture(query.before), simulate_capture(query.after)};
  found.pairs = pair_launches(found.before, found.after);
  found.speedup = ratio(found.before.microseconds, found.after.microseconds);
  found.doubt = doubt_of_sums(found);
  if (found.before.failures() + found.after.failures() > 0) return found;
  found.gate = gate_for(query.max_slowdown, found.speedup, [&](std::size_t side) {
    return range_of_capture(simulate_capture(with_phases(side == 0 ? query.before : query.after)));
  });
  return found;
}

Comparison compare(const CompareQuery& query) {
  std::array queries = {query.before, query.after};
  const std::array sources = {read_sources(queries[0]), read_sources(queries[1])};
  const bool derive_anew =
      settings_change_control(sources[0], queries[0]) || settings_change_control(sources[1], queries[1]);

  Comparison found{.before_file = query.before.kernels.front().file, .after_file = query.after.kernels.front().file};
  for_each_index(queries.size(), [&](std::size_t side) {
    queries[side].listing = true;
    queries[side].derive_control |= derive_anew;
    (side == 0 ? found.before : found.after) = examine(sources[side], queries[side]);
  });
  if (found.before.gpu.has_value() != found.after.gpu.has_value()) {
    throw InputError("one side is a launch and the other a loop; give the second its launch with --block");
  }

  found.per_iteration = steady_cycles(found.before) && steady_cycles(found.after);
  const SideTotals before = side_of(found.before, found.per_iteration);
  const SideTotals after = side_of(found.after, found.per_iteration);
  found.cycles = {"cycles", before.cycles, after.cycles};
  found.instructions = {"warp instructions", before.instructions, after.instructions};
  found.shared_wavefronts = {"shared wavefronts", before.shared_wavefronts, after.shared_wavefronts};
  found.speedup = found.before.gpu && found.after.gpu ? speedup_over(found.before, found.after)
                                                      : ratio(before.cycles, after.cycles);
  found.doubt = doubt_between(found.before, found.after);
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
        "One iteration of each loop is taken to do the same work. If they are unrolled differently, compare launches "
        "with --block.");
  }
  if (!found.before.gpu && found.before.arch != found.after.arch) {
    found.assumptions.emplace_back(
        "Loops are compared in cycles of one SM. A launch, with --block, also counts each GPU's clock and SMs.");
  }
  found.gate = gate_for(query.max_slowdown, found.speedup, [&](std::size_t side) {
    return range_over_phases(examine(sources[side], with_phases(queries[side])));
  });
  return found;
}

}  // namespace smsp
