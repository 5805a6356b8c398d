#include "study/scenario/control_codes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sass/analysis/derive_control.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

void forget_control(Program& program) {
  for (auto& instruction : program.instructions) instruction.control.reset();
}

std::vector<std::optional<Control>> derived_codes(Kernel kernel, const Arch& arch) {
  forget_control(kernel.program);
  derive_control(kernel, arch);
  std::vector<std::optional<Control>> codes;
  for (const auto& instruction : kernel.program.instructions) codes.push_back(instruction.control);
  return codes;
}

}  // namespace

std::vector<std::string> complete_control(Kernel& kernel, const Arch& arch, bool anew) {
  std::vector<std::string> notes;
  if (anew) forget_control(kernel.program);
  const auto [codes, replayed] = derive_control(kernel, arch);
  if (!replayed.empty()) {
    notes.push_back(
        fmt::format("The control codes let {} issue before an operand is ready, first `{}`; the hardware catches each, "
                    "at a cost of {} cycles.",
                    counted(replayed.size(), "instruction"), kernel.program.instructions[replayed.front()].text,
                    arch.hazard_replay));
  }
  const auto derived = static_cast<std::size_t>(codes);
  const auto all = kernel.program.instructions.size();
  if (derived == all) {
    notes.push_back(fmt::format("Control codes were derived from dependences, as a compiler would{}.",
                                anew ? ", in place of any in the input" : ", since the input has none"));
  } else if (derived > 0) {
    notes.push_back(fmt::format("Control codes were derived from dependences for the {} of {} that have none.",
                                grouped(derived), counted(all, "instruction")));
  }
  const auto& targets = arch.targets;
  const auto& target = kernel.program.target;
  const auto is_modelled = [&](const std::string& modelled) { return target.starts_with(modelled); };
  if (derived < all && !target.empty() && target != arch.name &&
      std::none_of(targets.begin(), targets.end(), is_modelled)) {
    notes.push_back(fmt::format("The control codes were chosen for {}, not for {}; --derive-control chooses new ones.",
                                target, arch.name));
  }
  return notes;
}

bool control_differs(const Kernel& kernel, const Arch& unchanged, const Arch& changed) {
  const auto has_code = [](const Instruction& instruction) { return instruction.control.has_value(); };
  return std::ranges::any_of(kernel.program.instructions, has_code) &&
         derived_codes(kernel, unchanged) != derived_codes(kernel, changed);
}

}  // namespace smsp
