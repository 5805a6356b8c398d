#include "arch/resources.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include "support/error.hpp"

namespace smsp {
namespace {

/// More accesses than the warps of an SM ever have in flight.
constexpr int kAmpleCredits = 256;

void lift_issue(Arch& arch) { arch.issuing_warps = kMostWarpSlots; }

void lift_dependencies(Arch& arch) { arch.forwards_results = true; }

void lift_register_ports(Arch& arch) {
  arch.registers.contended = arch.registers.latches = false;
  arch.registers.wgmma_period = 0;
}

void lift_branches(Arch& arch) {
  arch.front.branch = {};
  for (OpcodeClass& each : arch.classes) each.resolve = 0;
}

void lift_instruction_cache(Arch& arch) {
  InstructionFetch& fetch = arch.front.fetch;
  fetch.l0_bytes = INT_MAX;
  fetch.cold_latency = 0;
  for (InstructionLevel* level : {&fetch.l1, &fetch.l1_5, &fetch.l2}) level->latency = level->line_tenths = 0;
}

void lift_bank_conflicts(Arch& arch) { arch.memory.load_store.conflict_cost = 0; }

void lift_memory_latency(Arch& arch) {
  OuterMemorySystem& outer = arch.memory.outer;
  outer.l2_latency = outer.l2_far = outer.l2_atomic = 0;
  outer.device_latency = outer.device_spread = outer.system_latency = 0;
  outer.device_refresh = outer.device_turnaround = 0;
  arch.memory.barrier.fence = 1;
  arch.memory.barrier.fence_interval = 0;
  arch.chip.block_spread = arch.chip.handover_cycles = 0;
}

void lift_atomics(Arch& arch) {
  Chip& chip = arch.chip;
  chip.update_cycles = chip.update_float_tenths = chip.update_integer_tenths = chip.update_miss_cycles = 0;
  chip.retry_hundredths = 0;
  chip.shared_swap = {};
}

void lift_memory_bandwidth(Arch& arch) {
  OuterMemorySystem& outer = arch.memory.outer;
  outer.port_bytes = outer.device_bytes = INT_MAX;
  outer.l2_read_bytes = outer.l2_gpc_bytes = outer.l2_write_bytes = outer.l2_update_bytes = outer.l2_requests = INT_MAX;
  outer.bulk_load_bytes = outer.bulk_store_bytes = outer.bulk_requests = INT_MAX;
  lift_atomics(arch);
}

void lift_barriers(Arch& arch) { arch.memory.barrier.holds_warps = false; }

/// Bank conflicts are a resource of their own, so this pipe keeps its width, and accesses still pay for those.
void lift_load_store_pipe(Arch& arch) {
  LoadStorePath& path = arch.memory.load_store;
  path.access_cost = path.register_cycles = path.wide_hold_tenths = 0;
  path.credits = kAmpleCredits;
  arch.registers.load_wait = 0;
}

void lift_pipe(Arch& arch, int pipe) {
  if (arch.pipe_of(Role::shared_load) == pipe) return lift_load_store_pipe(arch);
  arch.pipes[pipe].lanes = Pipe::kAnyLanes;
  if (arch.async_mma_pipe() == pipe) {
    arch.memory.wgmma.column_lanes = 0;
    arch.memory.wgmma.least_interval = arch.memory.tcgen05.least_interval = 1;
  }
  for (OpcodeClass& each : arch.classes) {
    const bool uses_pipe = !each.pipes.empty() && each.pipes.front() == pipe;
    std::erase_if(each.blocks, [&](const PipeBlock& block) { return uses_pipe || block.pipe == pipe; });
  }
}

constexpr std::array<std::pair<std::string_view, void (*)(Arch&)>, 10> kResources = {{
    {"issue", lift_issue},
    {"dependencies", lift_dependencies},
    {"register_ports", lift_register_ports},
    {"branches", lift_branches},
    {"instruction_cache", lift_instruction_cache},
    {"shared_bank_conflicts", lift_bank_conflicts},
    {"atomics", lift_atomics},
    {"memory_latency", lift_memory_latency},
    {"memory_bandwidth", lift_memory_bandwidth},
    {"barriers", lift_barriers},
}};

}  // namespace

std::vector<std::string> resources_of(const Arch& arch) {
  std::vector<std::string> names;
  names.reserve(kResources.size() + arch.pipes.size());
  for (const auto& resource : kResources) names.emplace_back(resource.first);
  for (const Pipe& pipe : arch.pipes) names.push_back("pipe." + pipe.name);
  return names;
}

Arch with_unlimited(Arch arch, std::string_view resource) {
  const std::vector<std::string> names = resources_of(arch);
  const std::size_t index = std::find(names.begin(), names.end(), resource) - names.begin();
  if (index == names.size()) {
    throw InputError("unknown resource " + std::string(resource) + suggest_nearest(resource, names));
  }
  if (index < kResources.size()) {
    kResources[index].second(arch);
  } else {
    lift_pipe(arch, static_cast<int>(index - kResources.size()));
  }
  return arch;
}

}  // namespace smsp
