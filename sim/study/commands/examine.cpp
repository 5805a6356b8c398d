#include "study/commands/examine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "study/diagnosis/explain.hpp"
#include "study/diagnosis/findings.hpp"
#include "study/metrics/figures.hpp"
#include "study/metrics/guess_causes.hpp"
#include "study/metrics/instruction_profiler.hpp"
#include "study/metrics/overreach.hpp"
#include "study/metrics/throughput.hpp"
#include "study/metrics/uncertainty.hpp"
#include "study/scenario/iterations.hpp"
#include "study/scenario/runs.hpp"
#include "study/timeline/overview.hpp"
#include "study/timeline/timeline.hpp"
#include "study/wording/guesses.hpp"
#include "study/wording/triton.hpp"
#include "study/wording/verdict.hpp"
#include "support/log.hpp"
#include "support/parallel.hpp"
#include "support/ratio.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

std::string describe_shape(const Dim3& size) {
  if (size.z > 1) return fmt::format("{}x{}x{}", size.x, size.y, size.z);
  return size.y > 1 ? fmt::format("{}x{}", size.x, size.y) : grouped(size.x);
}

std::string describe_run(const Subject& subject, const Arch& arch) {
  if (subject.grid) {
    const exec::LaunchShape& shape = subject.grid->launch->shape();
    return fmt::format("{} block{} of {} threads{}", describe_shape(shape.grid), shape.grid.size() == 1 ? "" : "s",
                       describe_shape(shape.block),
                       shape.cluster.size() > 1 ? ", in clusters of " + describe_shape(shape.cluster) : "");
  }
  const auto& script = std::get<Script>(subject.kernel.run);
  std::vector<std::string> parts;
  if (!subject.code.empty()) parts.push_back(subject.code);
  const int used = script.sub_partitions.value_or(arch.sub_partitions);
  parts.push_back(counted(script.warps, "warp") + " per sub-partition" +
                  (used < arch.sub_partitions ? fmt::format(" on {} of {}", used, arch.sub_partitions) : ""));
  if (script.iterations > 1) parts.push_back(counted(script.iterations, "iteration"));
  if (subject.profiled) {
    parts.push_back(fmt::format("in a launch of {} on {} at {} MHz", counted(subject.profiled->blocks, "block"),
                                counted(subject.profiled->sms.value_or(arch.sms), "SM"),
                                grouped(std::llround(subject.profiled->clock_mhz.value_or(arch.clock_mhz)))));
  }
  return joined(parts, ", ");
}

Result totals_of(const Outcome& outcome, const Arch& arch) {
  const Counts& counts = outcome.counts;
  Result result{.arch = arch.name,
                .cycles = counts.cycles,
                .microseconds = outcome.microseconds,
                .instructions = counts.instructions,
                .ipc = ratio(counts.instructions, counts.cycles),
                .issued_ipc = ratio(counts.issued, counts.cycles),
                .issue_active = ratio(counts.issue_cycles, counts.cycles) / arch.sub_partitions,
                .shared_wavefronts = counts.shared_wavefronts,
                .conflict_wavefronts = counts.conflict_wavefronts,
                .stalls = ranked_stalls(counts.stalls),
                .gpu = outcome.gpu};
  for (std::size_t index = 0; index < arch.pipes.size(); ++index) {
    const Pipe& pipe = arch.pipes[index];
    const PipeCounts& use = counts.pipes[index];
    const int instances = (arch.sub_partitions + pipe.shared_by - 1) / pipe.shared_by;
    // A full queue still holds work when the last warp ends.
    const double utilization = std::min(ratio(use.busy_cycles, counts.cycles) / instances, 1.0);
    result.pipes.push_back({pipe.name, use.instructions, utilization});
  }
  return result;
}

KernelResult kernel_result(const Scenario& scenario, std::size_t index, const Outcome& outcome) {
  const Subject& subject = scenario.subjects[index];
  const JobCounts& counts = outcome.counts.jobs[index];
  KernelResult kernel{.name = subject.name,
                      .description = describe_run(subject, scenario.arch),
                      .cycles = counts.cycles,
                      .instructions = counts.instructions,
                      .ipc = ratio(counts.instructions, counts.cycles),
                      .occupancy = outcome.occupancy[index],
                      .measured_samples = measured_samples(subject.kernel.program.instructions)};
  if (const auto* script = std::get_if<Script>(&subject.kernel.run)) {
    kernel.iterations = script->iterations;
    // Beside other kernels there is no one steady state: it changes when one of them ends.
    kernel.cycles_per_iteration = scenario.subjects.size() > 1
                                      ? ratio(counts.cycles, script->iterations)
                                      : steady_cycles_per_iteration(scenario, subject, counts.cycles);
  }
  return kernel;
}

void add_sharing(Result& result, const Outcome& together, std::span<const Counts> alone) {
  result.fit_together = together.fit_together;
  const auto speeds = relative_speeds(alone, together.counts);
  const auto [slowest, fastest] = std::ranges::minmax(together.counts.jobs, {}, &JobCounts::clock_share);
  if (slowest.clock_share != fastest.clock_share) {
    remark(result, fmt::format("The GPU's clock is {:.1f}% lower while a kernel that uses the tensor cores runs; "
                               "relative speeds count that",
                               100 * (1 - slowest.clock_share)));
  }
  StallCycles added = together.counts.stalls;
  for (std::size_t index = 0; index < alone.size(); ++index) {
    result.kernels[index].ipc_alone = ratio(alone[index].instructions, alone[index].cycles);
    result.kernels[index].relative_speed = speeds[index];
    for (std::size_t reason = 0; reason < added.size(); ++reason) {
      added[reason] -= std::min(added[reason], alone[index].stalls[reason]);
    }
  }
  result.added_stalls = ranked_stalls(added);
}

void add_whole_gpu(Result& result, const Scenario& scenario) {
  if (std::ranges::any_of(scenario.subjects, [](const Subject& each) { return each.grid == nullptr; })) return;
  const std::vector<SharedLaunch> launches = run_in_streams(scenario.arch, scenario.subjects, scenario.options);
  for (std::size_t index = 0; index < launches.size(); ++index) {
    result.kernels[index].microseconds_alone = launches[index].microseconds_alone;
    result.kernels[index].microseconds_together = launches[index].end;
  }
  result.whole_gpu_microseconds = std::ranges::max(launches, {}, &SharedLaunch::end).end;
}

/// The run that the result describes.
Outcome main_run(const Scenario& scenario, const RunOptions& options) {
  const ActivityTimer timer(Activity::simulating_sms);
  Outcome outcome = run_together(scenario.arch, scenario.subjects, options);
  if (outcome.gpu) {
    log_line(fmt::format("{}: simulated {} of {}, and {} of the {} of the SM that ends last",
                         scenario.subjects.front().name, outcome.simulated_sms,
                         counted(outcome.gpu->busy_sms, "busy SM"), grouped(outcome.simulated.instructions),
                         counted(outcome.counts.instructions, "warp instruction")));
  } else {
    log_line(fmt::format("simulated {} on one SM", counted(outcome.counts.instructions, "warp instruction")));
  }
  return outcome;
}

void widen(std::optional<Range>& range, double value) {
  range = range ? Range{std::min(range->lowest, value), std::max(range->highest, value)} : Range{value, value};
}

void add_phases(Result& result, const Scenario& scenario, int phases, std::span<const Counts> alone) {
  const ActivityTimer timer(Activity::simulating_sms);
  std::vector<Counts> runs(phases);
  for_each_index(runs.size(), [&](std::size_t phase) {
    RunOptions options = scenario.options;
    options.phase = phase;
    runs[phase] = run_together(scenario.arch, scenario.subjects, options).counts;
  });
  for (const Counts& counts : runs) {
    widen(result.cycles_range, static_cast<double>(counts.cycles));
    const auto speeds = relative_speeds(alone, counts);
    for (std::size_t job = 0; job < speeds.size(); ++job) widen(result.kernels[job].relative_speed_range, speeds[job]);
  }
}

void add_guesses(Result& result, const Scenario& scenario, const Outcome& outcome, std::size_t kernel) {
  if (const std::optional<TooManyWarps>& excess = outcome.too_many_warps[kernel]) {
    const Guess& guess = result.guesses.emplace_back(guess_of_too_many_warps(excess->warps, excess->registers));
    assume(result.assumptions, scenario, kernel, guess.text);
  }
  for (const std::string& text : sentences_of(outcome.guesses[kernel]))
    assume(result.assumptions, scenario, kernel, text);
  const Subject& subject = scenario.subjects[kernel];
  std::optional<GuessCauses> causes;
  if (subject.grid && !outcome.guesses[kernel].empty()) {
    const PreparedLaunch& launch = *subject.grid->launch;
    causes.emplace(launch, subject.reach ? *subject.reach : device::reach_of(launch.kernel()));
  }
  for (const exec::Assumption& assumption : outcome.guesses[kernel]) {
    Guess& guess = result.guesses.emplace_back(guess_of(assumption));
    if (causes) causes->complete(guess, assumption);
  }
}

/// Its tensors come with their true sizes, so an access beyond one is a fault of the call.
void add_for_triton(Result& result, const Subject& subject) {
  put_in_tritons_words(result.findings);
  if (const Instruction* access = access_beyond_buffer(*subject.grid)) {
    remark(result,
           fmt::format("The {} at {} reaches beyond the end of its tensor, and is timed as if that were longer.",
                       access->opcode, source_name(access->source)));
  }
}

}  // namespace

void remark(Result& result, std::string_view text) {
  result.assumptions.emplace_back(text);
  result.guesses.push_back({"remark", std::nullopt, std::string(text)});
}

Result examine(const Sources& sources, const Query& query) try {
  return examine(make_scenario(sources, query), query);
} catch (const exec::Deadlock& deadlock) {
  throw InputError(describe_deadlock(deadlock));
}

Result examine(const Scenario& scenario, const Query& query) { return examine_for_queue(scenario, query).result; }

Examination examine_for_queue(const Scenario& scenario, const Query& query) {
  std::optional<InstructionProfiler> profiler;
  RunOptions options = scenario.options;
  const bool lists = query.listing || query.timeline;
  const bool has_the_gpu = scenario.subjects.size() == 1 && scenario.subjects.front().grid;
  if (lists || (has_the_gpu && (query.findings || query.overview))) options.observer = &profiler.emplace(scenario);
  const Outcome outcome = main_run(scenario, options);
  if (profiler) {
    profiler->finish(ratio(outcome.counts.instructions, outcome.simulated.instructions),
                     ratio(outcome.counts.cycles, outcome.simulated.cycles));
  }
  const std::vector<Usage> usage = profiler && has_the_gpu ? profiler->usage(0) : std::vector<Usage>();

  Result result = totals_of(outcome, scenario.arch);
  result.settings = query.settings_as_text();
  for (const std::string& text : scenario.assumptions) remark(result, text);
  for (std::size_t index = 0; index < scenario.subjects.size(); ++index) {
    KernelResult& kernel = result.kernels.emplace_back(kernel_result(scenario, index, outcome));
    if (profiler && lists) kernel.listing = profiler->listing(index);
    kernel.source_lines = sum_by_source_line(scenario.subjects[index].kernel.program, kernel.listing);
    add_guesses(result, scenario, outcome, index);
    append_new(result.unjudged, scenario.subjects[index].unjudged);
  }
  if (const auto& launch = scenario.subjects.front().profiled) result.measured_microseconds = launch->microseconds;
  if (result.gpu) {
    result.microseconds_range = range_of_duration(result.microseconds, outcome.guesses.front(), scenario.arch);
    if (std::ranges::any_of(result.guesses, &Guess::unbounded)) result.microseconds_range->highest = HUGE_VAL;
    result.measured_microseconds = scenario.subjects.front().measured_microseconds;
    result.gpu->sms = scenario.arch.sms;
    add_throughput(result, scenario, outcome, usage);
    if (query.findings) diagnose(result, scenario, LaunchWhatIf(scenario, outcome), usage);
    if (is_from_triton(scenario.subjects.front().kernel.program)) add_for_triton(result, scenario.subjects.front());
    if (query.overview) result.overview = record_overview(scenario, outcome, usage);
  }

  std::vector<Counts> alone;
  if (scenario.subjects.size() > 1) {
    const ActivityTimer timer(Activity::simulating_sms);
    alone = run_each_alone(scenario.arch, scenario.subjects, scenario.options);
    add_sharing(result, outcome, alone);
    add_whole_gpu(result, scenario);
  }
  if (query.phases > 1) add_phases(result, scenario, query.phases, alone);
  if (query.timeline) result.timeline = record_timeline(scenario, *query.timeline, outcome);
  if (query.explain) add_explanation(result, scenario, outcome, usage);
  result.verdict = verdict_of(result, scenario.early_reads);
  return {std::move(result), outcome.workload};
}

}  // namespace smsp
