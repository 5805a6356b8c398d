#include "program/record/needs.hpp"

#include <algorithm>

#include "exec/launch/steering.hpp"
#include "program/record/cubin.hpp"
#include "program/record/stores.hpp"

namespace smsp::record {
namespace {

bool holds(const Buffer& buffer, std::uint64_t pointer) { return pointer - buffer.address < buffer.bytes.value_or(0); }

/// By buffer: whether the code lets a steering load reach it, in any block.
std::vector<bool> within_reach(const exec::Plan& plan, const Launch& launch) {
  const auto is_pointer = [&](std::uint64_t value) {
    return std::ranges::any_of(launch.buffers, [&](const Buffer& buffer) { return holds(buffer, value); });
  };
  std::map<Slot, std::uint64_t> pointers;
  add_pointers({0, 0}, *launch.arguments.front().content, is_pointer, pointers);
  for (const ConstantWrite& write : launch.constants) {
    add_pointers({write.bank, write.offset}, *write.content, is_pointer, pointers);
  }
  const PointersUsed used =
      pointers_used(trace_addresses(plan.program, plan.kernel.layout.parameters, exec::steering_loads(plan)), pointers);

  std::vector<bool> reached;
  std::optional<std::uint64_t> end_of_reached;
  for (const Buffer& buffer : launch.buffers) {
    const auto is_inside = [&](std::uint64_t pointer) { return holds(buffer, pointer); };
    // An allocation may be recorded in parts, of which only the first has a pointer.
    const bool continues = buffer.address == end_of_reached &&
                           std::ranges::none_of(pointers, [&](const auto& entry) { return is_inside(entry.second); });
    reached.push_back(used.others || continues || std::ranges::any_of(used.pointers, is_inside));
    if (reached.back()) end_of_reached = buffer.address + buffer.bytes.value_or(0);
  }
  return reached;
}

}  // namespace

Needs needs_of(const PreparedLaunch& prepared, const Launch& launch) {
  const exec::Plan& plan = prepared.timing_plan();
  Needs needs{.bytes = std::vector<std::uint64_t>(launch.buffers.size())};
  // The other banks hold only the addresses of variables.
  for (const ConstantWrite& write : launch.constants) {
    needs.constants.push_back(write.bank != kUserBank || exec::needs_constant(plan, write));
  }
  if (!plan.buffers.any_content()) return needs;

  const exec::SteeringReads reads = exec::steering_reads(plan);
  const std::vector<bool> reached = reads.complete ? std::vector<bool>() : within_reach(plan, launch);
  for (std::size_t index = 0; index < launch.buffers.size(); ++index) {
    const Buffer& buffer = launch.buffers[index];
    if (!buffer.content) continue;
    const auto read = reads.bytes.find(buffer.address);
    const std::uint64_t bytes_read = read == reads.bytes.end() ? 0 : read->second;
    const bool needs_all = !reads.complete && (bytes_read > 0 || reached[index]);
    needs.bytes[index] = needs_all ? buffer.content->size() : std::min(bytes_read, buffer.content->size());
  }
  return needs;
}

}  // namespace smsp::record
