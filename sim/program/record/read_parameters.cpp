#include "program/record/read_parameters.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "exec/launch/executed_path.hpp"
#include "exec/launch/launch.hpp"
#include "sass/isa/effects.hpp"

namespace smsp::record {
namespace {

/// The instructions that the outer warps of the first, the middle and the last block run, if a short look shows that.
std::optional<std::vector<bool>> instructions_run(const device::Kernel& kernel, const Launch& launch,
                                                  const Arch& arch) try {
  constexpr int kMostSteps = 1 << 15;
  const PreparedLaunch prepared(kernel.code, launch, arch);
  if (prepared.timing_plan().warps_interact || prepared.timing_plan().draws_tickets) return std::nullopt;
  const auto execution = std::make_shared<exec::Execution>(prepared.timing_plan());
  std::vector<bool> is_run(kernel.code->program.instructions.size());
  const std::uint64_t blocks = launch.grid->size();
  for (const std::uint64_t block : {std::uint64_t{0}, blocks / 2, blocks - 1}) {
    for (const int warp : {0, static_cast<int>((launch.block.size() - 1) / kWarpLanes)}) {
      const std::unique_ptr<Path> path = exec::executed_path(execution, {block, warp});
      Step step;
      for (int steps = 0; step.details.flow != Flow::exit; ++steps) {
        if (steps == kMostSteps) return std::nullopt;
        path->next(step);
        std::fill(is_run.begin() + step.first, is_run.begin() + step.last + 1, true);
      }
    }
  }
  return is_run;
} catch (const std::runtime_error&) {
  return std::nullopt;  // simulating the launch tells what is wrong
}

int bytes_of_constant(const Instruction& instruction) {
  if (instruction.opcode.find("LDC") != std::string::npos) return access_bytes(instruction);
  const auto is_wide = [](const std::string& modifier) {
    return modifier.ends_with("64") || modifier == "WIDE" || modifier == "HI";
  };
  return instruction.opcode.starts_with('D') || std::ranges::any_of(instruction.modifiers, is_wide) ? 8 : 4;
}

}  // namespace

std::string read_parameters(const device::Kernel& kernel, const Launch& launch, const Arch& arch) {
  // Larger parameters hold arrays, and code that is unrolled for the longest.
  constexpr std::size_t kMostWithoutArrays = 256;
  const std::string& all = *launch.arguments.front().content;
  const auto takes_address = [](const device::Root& root) {
    return root.kind == device::Root::Kind::parameters || root.kind == device::Root::Kind::tensor_maps;
  };
  if (!kernel.code || std::ranges::any_of(kernel.reach.roots, takes_address)) return all;
  const std::vector<Instruction>& code = kernel.code->program.instructions;
  const auto is_run = all.size() > kMostWithoutArrays ? instructions_run(kernel, launch, arch) : std::nullopt;
  std::string read(all.size(), '\0');
  for (std::size_t index = 0; index < code.size(); ++index) {
    if (is_run && !(*is_run)[index]) continue;
    for (const Operand& operand : code[index].operands) {
      if (operand.kind != OperandKind::constant || operand.bank != 0) continue;
      if (!operand.reg.is_fixed() || !operand.uniform.is_fixed()) return all;
      const std::int64_t offset = operand.value - kernel.code->layout.parameters;
      if (offset >= 0 && offset < std::ssize(all)) all.copy(&read[offset], bytes_of_constant(code[index]), offset);
    }
  }
  return read;
}

}  // namespace smsp::record
