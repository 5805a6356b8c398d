#include "study/scenario.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "analysis/derive_control.hpp"
#include "analysis/loops.hpp"
#include "arch/cards.hpp"
#include "arch/load.hpp"
#include "study/iterations.hpp"
#include "study/values.hpp"
#include "study/wording.hpp"

namespace smsp {
namespace {

constexpr std::string_view kDefaultArch = "h100";

std::vector<Setting> settings_of(const Request& request) {
  std::vector<Setting> settings;
  for (const auto& text : request.settings) {
    auto [key, value] = split_assignment("--set", text, "KEY=VALUE");
    settings.push_back({std::move(key), std::move(value)});
  }
  return settings;
}

/// An option that would have no effect is refused rather than dropped.
void check_options(const KernelRequest& request, const Input& input) {
  const auto refuse = [&](bool misplaced, std::string_view cause) {
    if (misplaced) throw InputError(Location{request.file}, cause);
  };
  const bool launched = !request.block.empty();
  refuse(input.is_trace && launched, "a trace says how it runs, so --block does not apply; use --warps");
  refuse(input.is_trace && request.loop, "a trace says what it repeats, so --loop does not apply");
  refuse(launched && (request.warps || request.iterations || request.loop),
         "--warps, --iterations and --loop repeat one loop, and --block runs the whole launch; give one or the other");
  refuse(
      !launched && (!request.grid.empty() || request.shared_bytes || request.registers || !request.arguments.empty()),
      "--grid, --smem, --regs and --arg describe a launch, which needs --block too");
  refuse(!launched && !(request.trips.empty() && request.taken.empty() && request.access.empty()),
         "--trips, --taken and --access describe a launch, which needs --block too");
  refuse(request.warps.value_or(1) < 1 || request.iterations == 0, "--warps and --iterations must be at least 1");
}

std::string display_name(const Program& program) {
  if (program.name.empty()) return std::filesystem::path(program.file).stem().string();
  return demangled(program.name);
}

/// Only a launch computes addresses.
std::vector<std::string> memory_assumptions(const Program& program, const Arch& arch, bool is_trace) {
  bool global = false;
  bool shared = false;
  for (const Instruction& instruction : program.instructions) {
    const Role role = arch.class_of(instruction)->role;
    global |= (is_global_access(role) || role == Role::async_copy) && !instruction.memory.level;
    shared |= is_shared_access(role);
  }
  std::vector<std::string> taken;
  if (is_trace && global) return {"Global and local accesses hit in L1; the .memory directive names another level."};
  if (global) taken.emplace_back("global and local accesses are coalesced and hit in L1");
  if (shared) taken.emplace_back("shared memory has no bank conflicts");
  if (is_trace || taken.empty()) return {};
  return {
      fmt::format("Addresses are unknown, so {}; --block runs a launch and computes them.", joined(taken, ", and "))};
}

/// Returns what it had to assume.
std::vector<std::string> choose_run(Subject& subject, const KernelRequest& request, const Arch& arch, bool is_trace) {
  if (!request.block.empty()) {
    subject.kernel.run = launch_of(request);
    return {};
  }
  auto& script = std::get<Script>(subject.kernel.run);
  script.warps = request.warps.value_or(script.warps);
  script.iterations = request.iterations.value_or(script.iterations);
  if (is_trace) return memory_assumptions(subject.kernel.program, arch, is_trace);
  LoopBody body = cut_loop(subject.kernel.program, request.loop);
  subject.kernel.program = std::move(body.program);
  subject.code = std::move(body.description);
  subject.open_ended = !request.iterations;
  append_new(body.assumptions, memory_assumptions(subject.kernel.program, arch, is_trace));
  return body.assumptions;
}

/// The kernels as they will run, but with the input's own control codes.
Scenario stage(const Sources& sources, const Request& request) {
  Scenario scenario{.arch = load_arch(sources.arch, settings_of(request))};
  std::vector<std::vector<std::string>> assumed;
  for (std::size_t file = 0; file < sources.inputs.size(); ++file) {
    const Input& input = sources.inputs[file];
    check_options(request.kernels[file], input);
    for (const Kernel& kernel : input.kernels) {
      check_opcodes(kernel.program, scenario.arch);
      auto& subject = scenario.subjects.emplace_back(Subject{kernel, display_name(kernel.program)});
      auto& notes = assumed.emplace_back(choose_run(subject, request.kernels[file], scenario.arch, input.is_trace));
      notes.insert(notes.begin(), input.assumptions.begin(), input.assumptions.end());
    }
  }
  for (std::size_t kernel = 0; kernel < assumed.size(); ++kernel) {
    for (const auto& text : assumed[kernel]) assume(scenario.assumptions, scenario, kernel, text);
  }
  return scenario;
}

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

void complete_control(Scenario& scenario, std::size_t index, bool anew) {
  Kernel& kernel = scenario.subjects[index].kernel;
  const auto note = [&](const std::string& text) { assume(scenario.assumptions, scenario, index, text); };
  if (anew) forget_control(kernel.program);
  const auto [codes, replayed] = derive_control(kernel, scenario.arch);
  if (!replayed.empty()) {
    note(
        fmt::format("The control codes let {} issue before an operand is ready, first `{}`; the hardware catches each, "
                    "at a cost of {} cycles.",
                    counted(replayed.size(), "instruction"), kernel.program.instructions[replayed.front()].text,
                    scenario.arch.hazard_replay));
  }
  const auto derived = static_cast<std::size_t>(codes);
  const auto all = kernel.program.instructions.size();
  if (derived == all) {
    note(fmt::format("Control codes were derived from dependences, as a compiler would{}.",
                     anew ? ", in place of any in the input" : ", since the input has none"));
  } else if (derived > 0) {
    note(fmt::format("Control codes were derived from dependences for the {} of {} that have none.", grouped(derived),
                     counted(all, "instruction")));
  }
  const auto& targets = scenario.arch.targets;
  const auto& target = kernel.program.target;
  const auto is_modelled = [&](const std::string& modelled) { return target.starts_with(modelled); };
  if (derived < all && !target.empty() && target != scenario.arch.name &&
      std::none_of(targets.begin(), targets.end(), is_modelled)) {
    note(fmt::format("The control codes were chosen for {}, not for {}; --derive-control chooses new ones.", target,
                     scenario.arch.name));
  }
}

/// What to say when the GPU is not the one that the user or the input named. A trace is written for any GPU.
std::optional<std::string> remark_on_choice(const Sources& sources) {
  if (sources.arch.empty() && !sources.inputs.front().is_trace) {
    return fmt::format("Nothing in the input shows its GPU, so {} was assumed; --arch chooses another.", kDefaultArch);
  }
  const auto target = target_named(sources.arch);
  if (!target || std::ranges::count(modelled_targets(), target_number(*target), target_number) > 0) return std::nullopt;
  return fmt::format("{} is not modelled, so this ran on the nearest GPU that is, {}.", *target,
                     card_for_target(*target));
}

}  // namespace

Sources read_sources(const Request& request) {
  if (request.kernels.empty()) throw InputError("there is no FILE to simulate");
  Sources sources{.arch = request.arch.value_or("")};
  std::optional<std::string> target;
  if (request.arch) {
    const Arch arch = load_arch(*request.arch);
    if (!arch.targets.empty()) target = target_named(*request.arch).value_or(arch.targets.front());
  }
  for (const auto& kernel : request.kernels) {
    const ReadOptions options{
        .form = kernel.form, .kernel = kernel.kernel, .target = target, .nvcc_options = kernel.nvcc_options};
    const Input& input = sources.inputs.emplace_back(kernel.text ? read_text(*kernel.text, kernel.file, options)
                                                                 : read_file(kernel.file, options));
    const auto& own_target = input.kernels.front().program.target;
    if (sources.arch.empty() && !own_target.empty()) target = sources.arch = own_target;
  }
  if (const auto note = remark_on_choice(sources)) sources.inputs.front().assumptions.push_back(*note);
  if (sources.arch.empty()) sources.arch = kDefaultArch;
  return sources;
}

Scenario make_scenario(const Sources& sources, const Request& request) {
  Scenario scenario = stage(sources, request);
  scenario.options.fast_forward = request.fast_forward;
  scenario.options.instruction_limit = request.max_instructions.value_or(scenario.options.instruction_limit);
  if (!scenario.arch.measured) {
    scenario.assumptions.insert(scenario.assumptions.begin(),
                                fmt::format("The model of {} rests on published figures; it has not been checked "
                                            "against a real card.",
                                            scenario.arch.name));
  }
  for (std::size_t index = 0; index < scenario.subjects.size(); ++index) {
    complete_control(scenario, index, request.derive_control);
  }
  choose_iterations(scenario);
  return scenario;
}

bool settings_change_control(const Sources& sources, const Request& request) {
  if (request.settings.empty() || request.derive_control) return false;
  const Scenario changed = stage(sources, request);
  const Arch unchanged = load_arch(sources.arch);
  return std::any_of(changed.subjects.begin(), changed.subjects.end(), [&](const Subject& subject) {
    const auto& instructions = subject.kernel.program.instructions;
    return std::any_of(instructions.begin(), instructions.end(), [](const auto& i) { return i.control.has_value(); }) &&
           derived_codes(subject.kernel, unchanged) != derived_codes(subject.kernel, changed.arch);
  });
}

void assume(std::vector<std::string>& assumptions, const Scenario& scenario, std::size_t kernel,
            const std::string& text) {
  append_new(assumptions, {scenario.subjects.size() > 1 ? scenario.subjects[kernel].name + ": " + text : text});
}

}  // namespace smsp
