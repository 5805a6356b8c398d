#include "study/commands/gate/builds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "arch/standing.hpp"
#include "exec/occupancy.hpp"
#include "sass/input/build.hpp"
#include "study/commands/examine.hpp"
#include "study/commands/gate/loop_work.hpp"
#include "support/parallel.hpp"
#include "support/ratio.hpp"

namespace smsp {
namespace {

/// Of a kernel that does not say how large its blocks are.
constexpr int kUsualThreads = 256;
/// A slowdown that is this far past the limit is not worth ten more runs.
constexpr double kMostNoise = 0.25;

/// With only --block, there is no launch to run, and the size counts for the occupancy alone.
bool runs_launches(const Query& query) {
  const KernelQuery& kernel = query.kernels.front();
  return kernel.block && (kernel.grid || !kernel.arguments.empty() || !kernel.values.empty());
}

/// One side of one kernel, simulated.
class BuiltKernel {
 public:
  BuiltKernel(const Build::Code& code, Query query) : query_(std::move(query)) {
    if (const auto* error = std::get_if<InputError>(&code)) throw InputError(*error);
    query_.kernels.front().loaded = std::make_shared<const Sources>(
        Sources{.inputs = {std::get<Input>(code)}, .samples = std::make_shared<AccessSamples>()});
    query_.findings = false;
    sources_ = read_sources(query_);
    arch_ = arch_for(sources_, query_.settings);
    if (!runs_launches(query_)) fill_the_sm(query_.kernels.front());
    const Result result = examine(sources_, query_);
    if (result.gpu) figures_ = figures_of_launch(result, program());
    figures_.cycles_per_iteration = result.kernels.front().cycles_per_iteration;
  }

  [[nodiscard]] const Program& program() const { return sources_.inputs.front().kernels.front().program; }
  [[nodiscard]] const Arch& arch() const { return arch_; }
  [[nodiscard]] const KernelFigures& figures() const { return figures_; }

  /// Of the launch, or of one warp's iteration.
  [[nodiscard]] double time() const {
    return figures_.microseconds.value_or(figures_.cycles_per_iteration.value_or(0) /
                                          query_.kernels.front().warps.value_or(1));
  }
  [[nodiscard]] Range range() const { return range_over_phases(examine(sources_, with_phases(query_))); }

 private:
  /// Gives the loop as many warps as the kernel's resources allow.
  void fill_the_sm(KernelQuery& kernel) {
    const Program& code = program();
    const std::optional<Dim3> block = code.required_block ? code.required_block : kernel.block;
    const std::uint64_t threads = block ? block->size() : code.max_threads.value_or(kUsualThreads);
    const auto warps =
        static_cast<int>(std::clamp<std::uint64_t>((threads + kWarpLanes - 1) / kWarpLanes, 1, arch_.capacity.warps));
    figures_ = {.registers = kernel.registers.value_or(registers_of(code)),
                .shared_bytes =
                    std::min(kernel.shared_bytes.value_or(code.shared_bytes.value_or(0)), arch_.capacity.shared_bytes),
                .spills = spills_in(code)};
    const BlockFootprint footprint = footprint_of(warps, figures_.registers, figures_.shared_bytes, arch_.capacity);
    figures_.warps_at_once = warps * occupancy_of(footprint, arch_).blocks;
    if (figures_.warps_at_once == 0) throw InputError(fmt::format("a block of {} threads does not fit an SM", threads));
    kernel = {.file = kernel.file,
              .loaded = kernel.loaded,
              .warps = kernel.warps.value_or(std::max(figures_.warps_at_once / arch_.sub_partitions, 1)),
              .iterations = kernel.iterations};
  }

  Query query_;
  Sources sources_;
  Arch arch_;
  KernelFigures figures_;
};

void judge_change(KernelChange& change, const BothSides<BuiltKernel>& sides, std::optional<double> max_slowdown) {
  change.before = sides[0].figures();
  change.after = sides[1].figures();
  if (!sides[0].figures().microseconds) {
    change.work_per_iteration = work_per_iteration(sides[0].program(), sides[1].program(), sides[1].arch());
  }
  change.speedup = ratio(sides[0].time() * change.work_per_iteration, sides[1].time());
  const bool may_be_noise = change.speedup * (1 + max_slowdown.value_or(0) + kMostNoise) > 1;
  change.gate = gate_for(max_slowdown, change.speedup, [&](std::size_t side) {
    return may_be_noise ? sides[side].range() : Range{1, 1};
  });
}

Build build_of(const Query& query) {
  const KernelQuery& kernel = query.kernels.front();
  if (kernel.loop) throw InputError("--loop names a loop of one kernel; leave out --each-kernel");
  return {kernel.file,
          {.form = kernel.form,
           .kernel = kernel.kernel,
           .target = query.arch ? target_of(*query.arch) : std::nullopt,
           .nvcc_options = kernel.nvcc_options}};
}

struct ChangedCode {
  BuildComparison pairs;                     ///< with the changed kernels first
  BothSides<std::vector<Build::Code>> code;  ///< of the changed kernels
};

ChangedCode read_changed_code(const CompareQuery& query) {
  const BothSides<Build> builds = {build_of(query.before), build_of(query.after)};
  BothSides<std::vector<KernelIdentity>> sides;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const Build::Kernel& kernel : builds[side].kernels()) sides[side].push_back({kernel.name, kernel.digest});
  }
  ChangedCode found{pair_kernels(sides)};
  std::ranges::stable_sort(found.pairs.kernels, std::greater<>(), &KernelChange::changed);
  for (std::size_t side = 0; side < sides.size(); ++side) {
    std::vector<std::size_t> changed;
    for (const KernelChange& kernel : found.pairs.kernels) {
      if (kernel.changed) changed.push_back(kernel.indices[side]);
    }
    found.code[side] = builds[side].read(changed);
  }
  return found;
}

std::vector<std::string> assumptions_of_loops(const KernelQuery& kernel) {
  std::vector<std::string> sentences = {
      "Each speed-up is that of the main loop, for the same work and with as many warps as fit. Captures of the two "
      "builds give the times of whole launches."};
  if (kernel.block) return sentences;
  sentences.push_back(fmt::format(
      "A kernel with no launch bounds has blocks of {} threads, and none has dynamic shared memory; --block "
      "and --smem change that.",
      kUsualThreads));
  return sentences;
}

}  // namespace

BuildComparison compare_builds(const CompareQuery& query, const Progress& progress) {
  if (query.before.arch != query.after.arch || query.before.settings_as_text() != query.after.settings_as_text()) {
    throw InputError("--each-kernel compares two builds on one GPU; give --arch and --set once, for both");
  }
  if (runs_launches(query.before) != runs_launches(query.after)) {
    throw InputError("one side is a launch and the other a loop; give both their --block, --grid and --arg");
  }
  ChangedCode changed = read_changed_code(query);
  const std::size_t count = changed.code[0].size();
  std::mutex mutex;
  std::size_t done = 0;
  std::vector<std::optional<std::string>> remarks(count);
  for_each_index(count, [&](std::size_t index) {
    try {
      const BothSides<BuiltKernel> builds = {BuiltKernel(changed.code[0][index], query.before),
                                             BuiltKernel(changed.code[1][index], query.after)};
      judge_change(changed.pairs.kernels[index], builds, query.max_slowdown);
      remarks[index] = remark_if_unmeasured(builds[1].arch());
    } catch (const InputError& error) {
      changed.pairs.kernels[index].error = error;
    }
    const std::scoped_lock lock(mutex);
    if (progress) progress(++done, count);
  });
  if (count > 0 && !runs_launches(query.after))
    changed.pairs.assumptions = assumptions_of_loops(query.after.kernels.front());
  const auto remark = std::ranges::find_if(remarks, [](const auto& each) { return each.has_value(); });
  if (remark != remarks.end()) changed.pairs.assumptions.push_back(**remark);
  return std::move(changed.pairs);
}

}  // namespace smsp
