#include "timing/lowering/sample_accesses.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "exec/launch/cluster.hpp"
#include "exec/launch/launch.hpp"
#include "sass/isa/effects.hpp"
#include "timing/lowering/lowering_memory.hpp"

namespace smsp {
namespace {

constexpr int kSampledStepsPerWarp = 3000;
constexpr int kSampledThreads = 128;
constexpr int kCountedStepsPerWarp = 100'000;

bool is_whole_kernel(const Program& program) {
  const auto reads_constant_bank = [](const Instruction& at) {
    return std::ranges::count(at.operands, OperandKind::constant, &Operand::kind) > 0;
  };
  const auto first = std::span(program.instructions).first(std::min<std::size_t>(program.instructions.size(), 3));
  return std::ranges::any_of(first, reads_constant_bank) && first.front().address == 0 &&
         std::ranges::count(program.instructions, "EXIT", &Instruction::opcode) > 0;
}

bool reads_special(const Program& program, std::string_view name) {
  return std::ranges::any_of(program.instructions, [&](const Instruction& at) {
    return std::ranges::count(at.operands, name, &Operand::name) > 0;
  });
}

/// Eight bytes that the code reads as one value may be a pointer or two numbers, so each half is a likely number too.
Argument stand_in_parameters(const CompiledKernel& kernel, std::uint32_t number) {
  constexpr std::size_t kMostWords = 8190;
  const std::vector<Parameter>& known = kernel.program.parameters;
  std::vector<std::uint32_t> words(known.empty() ? 2 : (known.back().offset + known.back().bytes + 3) / 4, number);
  for (const Instruction& instruction : kernel.program.instructions) {
    for (const Operand& operand : instruction.operands) {
      if (operand.kind != OperandKind::constant || operand.bank != 0 || operand.value < kernel.layout.parameters)
        continue;
      const std::size_t word = (operand.value - kernel.layout.parameters) / 4;
      if (word >= kMostWords) continue;
      words.resize(std::max(words.size(), (word | 1) + 1), number);
      const bool is_wide_addend = instruction.has("WIDE") && &operand == &instruction.operands.back();
      if (word % 2 == 0 ? instruction.has("64") || is_wide_addend : instruction.has("X"))
        words[word | 1] = 0x7000 + word / 2 % 64 * 64;
    }
  }
  const std::span bytes = std::as_bytes(std::span(words));
  std::string content;
  for (const std::byte byte : bytes) content += static_cast<char>(byte);
  return {.kind = Argument::Kind::parameter_area,
          .bytes = static_cast<int>(bytes.size()),
          .content = std::make_shared<const std::string>(std::move(content))};
}

Launch stand_in_launch(const CompiledKernel& kernel, const Arch& arch, std::uint32_t number, std::uint32_t threads) {
  const Program& program = kernel.program;
  const bool has_rows = reads_special(program, "SR_TID.Y") && threads % kWarpLanes == 0;
  const Dim3 cluster = program.cluster.value_or(Dim3{});
  return {.grid = Dim3{cluster.x * arch.sms, cluster.y * (reads_special(program, "SR_CTAID.Y") ? 2 : 1), cluster.z},
          .block = program.required_block.value_or(has_rows ? Dim3{kWarpLanes, threads / kWarpLanes} : Dim3{threads}),
          .arguments = {stand_in_parameters(kernel, number)}};
}

/// Sums over the executions of one access.
struct AccessSample {
  double executions = 0;
  double wavefronts = 0;
  double ideal_wavefronts = 0;
  double sectors = 0;
  double new_sectors = 0;  ///< that the block had not touched before
  std::vector<std::uint64_t> lines;
};

struct ClusterSample {
  std::map<std::uint32_t, AccessSample> accesses;  ///< by instruction
  std::unordered_map<std::uint64_t, unsigned> sectors_by_line;

  void add(const Step& step) {
    if (step.details.lanes == 0 || step.details.wavefronts == 0) return;
    AccessSample& access = accesses[step.last];
    ++access.executions;
    access.wavefronts += step.details.wavefronts;
    access.ideal_wavefronts += step.details.ideal_wavefronts;
    for (const LineAccess line : step.touched()) {
      const unsigned sectors = line.sectors;
      unsigned& seen = sectors_by_line[line.line];
      access.sectors += std::popcount(sectors);
      access.new_sectors += std::popcount(sectors & ~std::exchange(seen, seen | sectors));
      access.lines.push_back(line.line);
    }
  }
};

/// The warps take turns until each has made its steps, or until they wait for each other.
ClusterSample sample_cluster(const PreparedLaunch& launch, std::uint64_t index) {
  exec::Execution execution(launch.timing_plan());
  exec::TicketCounters counters;
  exec::Cluster cluster(execution, index, exec::Tickets(counters));
  ClusterSample sample;
  Step step;
  for (int turn = 0; turn < kSampledStepsPerWarp && !cluster.has_ended(); ++turn) {
    for (int warp = 0; warp < cluster.size(); ++warp) {
      if (cluster.step(warp, step)) sample.add(step);
    }
  }
  return sample;
}

std::map<std::uint64_t, MemoryHint> hints_from(const PreparedLaunch& launch, const Program& loop) {
  ClusterSample own = sample_cluster(launch, 0);
  std::unordered_set<std::uint64_t> lines_of_neighbours;
  const Dim3 grid = launch.shape().grid_in_clusters();
  for (const std::uint64_t neighbour : std::set<std::uint64_t>{1, grid.y > 1 ? grid.x : 1}) {
    for (const auto& [line, sectors] : sample_cluster(launch, neighbour).sectors_by_line)
      lines_of_neighbours.insert(line);
  }
  const CompiledKernel& kernel = launch.kernel();
  std::erase_if(own.accesses, [&](const auto& entry) {
    return std::ranges::count(loop.instructions, kernel.program.instructions[entry.first].address,
                              &Instruction::address) == 0;
  });

  // Blocks that share a stream of tiles mostly share the other streams too, with blocks that were not sampled.
  const auto moves_on = [](const AccessSample& access) { return 2 * access.new_sectors > access.sectors; };
  const bool shares_tiles = std::ranges::any_of(own.accesses, [&](const auto& entry) {
    const std::vector<std::uint64_t>& lines = entry.second.lines;
    const auto shared =
        std::ranges::count_if(lines, [&](std::uint64_t line) { return lines_of_neighbours.contains(line); });
    return entry.second.new_sectors > entry.second.sectors / 16 && 2 * shared > std::ssize(lines);
  });
  std::map<std::uint64_t, MemoryHint> hints;
  for (const auto& [index, access] : own.accesses) {
    const Instruction& instruction = kernel.program.instructions[index];
    const Role role = kernel.roles[index];
    MemoryHint& hint = hints[instruction.address];
    if (access.lines.empty()) {
      if (is_global_access(role)) hint.level = MemoryLevel::shared;
      hint.conflict_ways = std::max<int>(std::lround(access.wavefronts / std::max(access.ideal_wavefronts, 1.0)), 1);
      continue;
    }
    const bool is_local = instruction.traits().space == AddressSpace::local;
    const bool l1_serves = is_local || (role != Role::global_store && role != Role::global_atomic &&
                                        !lower_memory(instruction, role).bypasses_l1);
    const bool streams =
        moves_on(access) || (role == Role::global_store && access.lines.front() != access.lines.back());
    hint.sectors = static_cast<int>(std::lround(access.sectors / access.executions));
    hint.level = l1_serves && (is_local || !streams) ? MemoryLevel::l1
                 : streams && !shares_tiles          ? MemoryLevel::device
                                                     : MemoryLevel::l2;
  }
  return hints;
}

}  // namespace

std::map<std::uint64_t, MemoryHint> sample_accesses(const Program& kernel, const Program& loop, const Arch& arch) {
  if (!is_whole_kernel(kernel)) return {};
  try {
    const auto compiled = std::make_shared<const CompiledKernel>(kernel, arch);
    const Launch launch =
        stand_in_launch(*compiled, arch, kStandInParameter, kernel.max_threads.value_or(kSampledThreads));
    return hints_from(PreparedLaunch(compiled, launch, arch), loop);
  } catch (const InputError&) {
    // The stand-ins may well fail the kernel's own checks. The caller then says that the addresses are unknown.
    return {};
  }
}

std::optional<WarpSample> sample_warps(const Program& kernel, std::uint64_t address, std::uint32_t size,
                                       const Arch& arch) try {
  if (!is_whole_kernel(kernel)) return std::nullopt;
  const auto compiled = std::make_shared<const CompiledKernel>(kernel, arch);
  // Two versions of a kernel then have the same block, whatever their bounds.
  const int threads = std::min(kernel.max_threads.value_or(kSampledThreads), kSampledThreads);
  const PreparedLaunch launch(compiled, stand_in_launch(*compiled, arch, size, threads), arch);
  exec::Execution execution(launch.survey_plan());
  exec::TicketCounters counters;
  exec::Cluster cluster(execution, 0, exec::Tickets(counters));
  std::vector<WarpSample> warps(cluster.size());
  Step step;
  for (int turn = 0; turn < kCountedStepsPerWarp && !cluster.has_ended(); ++turn) {
    for (int warp = 0; warp < cluster.size(); ++warp) {
      if (!cluster.step(warp, step)) continue;
      const Instruction& last = kernel.instructions[step.last];
      if (kernel.instructions[step.first].address <= address && address <= last.address) ++warps[warp].executions;
      if (compiled->roles[step.last] == Role::global_store && last.traits().space != AddressSpace::local) {
        warps[warp].stored_bytes += std::uint64_t{1} * std::popcount(step.details.lanes) * access_bytes(last);
      }
    }
  }
  const bool is_guess =
      std::ranges::count(execution.assumptions.list(kernel), exec::Assumed::trips, &exec::Assumption::what) > 0;
  if (!cluster.has_ended() || is_guess) return std::nullopt;
  return WarpSample{std::ranges::max(warps, {}, &WarpSample::executions).executions,
                    std::ranges::max(warps, {}, &WarpSample::stored_bytes).stored_bytes};
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace smsp
