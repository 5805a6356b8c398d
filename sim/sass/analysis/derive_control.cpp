#include "sass/analysis/derive_control.hpp"

#include <algorithm>

#include "sass/analysis/schedule.hpp"

namespace smsp {

Derivation derive_control(Kernel& kernel, const Arch& arch) {
  constexpr int kHorizon = 2048;  // instructions, after which even a load from device memory has long returned
  auto& code = kernel.program.instructions;
  const auto missing = std::count_if(code.begin(), code.end(), [](const Instruction& at) { return !at.control; });
  if (missing == 0 && arch.hazard_replay == 0) return {};

  const auto* const script = std::get_if<Script>(&kernel.run);
  const auto successors = script != nullptr ? successors_of(kernel.program, *script) : successors_of(kernel.program);
  Schedule schedule{kernel.program, arch, successors, dependence_graph(code, successors, arch, kHorizon)};
  for (const Instruction& instruction : code) {
    schedule.classes.push_back(arch.class_of(instruction));
    schedule.codes.push_back(instruction.control.value_or(Control{}));
  }
  choose_counters(schedule);
  choose_stall_counts(schedule);
  for (std::size_t i = 0; i < code.size(); ++i) code[i].control = schedule.codes[i];
  return {static_cast<int>(missing), std::move(schedule.replayed)};
}

}  // namespace smsp
