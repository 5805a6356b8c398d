#include "study/commands/gate/captures.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "sass/input/code_digest.hpp"
#include "sass/input/kernel_choice.hpp"
#include "support/ratio.hpp"

namespace smsp {
namespace {

/// All launches of one name.
struct CapturedKernel {
  CodeDigest digest;  ///< of their code and their shapes
  std::set<const Program*> programs;
  KernelFigures figures;
  double microseconds = 0;
  Range microseconds_over_phases;
  std::optional<InputError> error;

  void add(const Result& result, const Program& program) {
    if (programs.insert(&program).second) add_code(program);
    microseconds += result.microseconds;
    figures = figures_of_launch(result, program);
    figures.microseconds = microseconds;
    digest.add(fmt::format("{} {} {}", result.kernels.front().description, figures.registers, figures.shared_bytes));
    const Range range = range_over_phases(result);
    microseconds_over_phases.lowest += range.lowest * result.microseconds;
    microseconds_over_phases.highest += range.highest * result.microseconds;
  }

  void add_code(const Program& program) {
    for (const Instruction& instruction : program.instructions) {
      const Control control = instruction.control.value_or(Control{});
      digest.add(fmt::format("{} {} {} {}", instruction.text, control.stall, control.yield, control.wait_mask));
    }
  }

  [[nodiscard]] Range range() const {
    return {ratio(microseconds_over_phases.lowest, microseconds),
            ratio(microseconds_over_phases.highest, microseconds)};
  }
};

using CapturedKernels = std::map<std::string, CapturedKernel>;

CapturedKernels kernels_of_capture(Query query) {
  KernelQuery& options = query.kernels.front();
  const ReadOptions wanted{.kernel = std::exchange(options.kernel, std::nullopt)};
  query.findings = false;
  options.loaded = std::make_shared<const Sources>(read_sources(query));
  const CaptureResult simulated = simulate_capture(query);
  CapturedKernels kernels;
  for (std::size_t index = 0; index < simulated.launches.size(); ++index) {
    const CapturedLaunch& launch = options.loaded->capture->launches[index];
    if (name_match(launch.kernel, wanted) == 0) continue;
    const CaptureResult::Row& row = simulated.launches[index];
    if (const auto* result = std::get_if<Result>(&row.outcome)) {
      const auto& input = std::get<Input>(options.loaded->captured_code->at({launch.code, launch.kernel}));
      kernels[row.kernel].add(*result, input.kernels.front().program);
    } else {
      kernels[row.kernel].error = std::get<InputError>(row.outcome);
    }
  }
  if (kernels.empty() && wanted.kernel) {
    throw InputError({options.file}, fmt::format("no kernel matches '{}'", *wanted.kernel));
  }
  return kernels;
}

}  // namespace

BuildComparison compare_captured_kernels(const CompareQuery& query) {
  const BothSides<CapturedKernels> kernels = {kernels_of_capture(query.before), kernels_of_capture(query.after)};
  BothSides<std::vector<KernelIdentity>> sides;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const auto& [name, kernel] : kernels[side]) sides[side].push_back({name, kernel.digest.value()});
  }
  BuildComparison found = pair_kernels(sides);
  BothSides<CapturedKernels> over_phases;
  for (KernelChange& change : found.kernels) {
    const auto name_on = [&](std::size_t side) { return sides[side][change.indices[side]].name; };
    const CapturedKernel& before = kernels[0].at(name_on(0));
    const CapturedKernel& after = kernels[1].at(name_on(1));
    change.error = before.error ? before.error : after.error;
    if (!change.error) change.speedup = ratio(before.microseconds, after.microseconds);
    // The same code can get other arguments or data.
    change.changed |= change.error || std::abs(change.speedup - 1) >= kSameSpeed;
    if (change.error) continue;
    change.before = before.figures;
    change.after = after.figures;
    change.gate = gate_for(query.max_slowdown, change.speedup, [&](std::size_t side) {
      if (over_phases[side].empty()) {
        over_phases[side] = kernels_of_capture(with_phases(side == 0 ? query.before : query.after));
      }
      return over_phases[side].at(name_on(side)).range();
    });
  }
  return found;
}

}  // namespace smsp
