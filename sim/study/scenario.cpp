#include "study/scenario.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <mutex>

#include "analysis/loops.hpp"
#include "arch/cards.hpp"
#include "arch/load.hpp"
#include "study/code_faults.hpp"
#include "study/control_codes.hpp"
#include "study/iterations.hpp"
#include "study/loop_accesses.hpp"
#include "study/sequence.hpp"
#include "study/typed_arguments.hpp"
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

/// Loading a GPU takes longer than simulating a short loop, so the shipped ones are kept. A file may have changed.
Arch arch_for(const std::string& which, const std::vector<Setting>& settings) {
  std::error_code ignored;
  if (!settings.empty() || std::filesystem::exists(which, ignored)) return load_arch(which, settings);
  static std::mutex mutex;
  static std::map<std::string, Arch> shipped;
  std::unique_lock lock(mutex);
  const Arch& kept =
      shipped.contains(which) ? shipped.at(which) : shipped.emplace(which, load_arch(which)).first->second;
  lock.unlock();
  return kept;
}

/// An option that would have no effect is refused rather than dropped.
void check_options(const KernelRequest& request, const Input& input) {
  const auto refuse = [&](bool misplaced, std::string_view cause) {
    if (misplaced) throw InputError(Location{request.file}, cause);
  };
  const bool launched = !request.block.empty();
  refuse(request.launch.has_value(), "--launch picks a launch of a capture, and this is none");
  refuse(input.is_trace && launched, "a trace says how it runs, so --block does not apply; use --warps");
  refuse(input.is_trace && request.loop, "a trace says what it repeats, so --loop does not apply");
  refuse(launched && (request.warps || request.iterations || request.loop),
         "--warps, --iterations and --loop repeat one loop, and --block runs the whole launch; give one or the other");
  refuse(!launched && (!request.grid.empty() || !request.cluster.empty() || request.shared_bytes || request.registers ||
                       !request.arguments.empty() || !request.values.empty()),
         "--grid, --cluster, --smem, --regs and --arg describe a launch, which needs --block too");
  refuse(!launched && !(request.trips.empty() && request.taken.empty() && request.access.empty()),
         "--trips, --taken and --access describe a launch, which needs --block too");
  refuse(request.warps.value_or(1) < 1 || request.iterations == 0, "--warps and --iterations must be at least 1");
}

void check_options_of_capture(const Request& request) {
  const KernelRequest& kernel = request.kernels.front();
  if (request.kernels.size() > 1)
    throw InputError("the launches of a capture run one after another, so --with does not apply");
  if (kernel.warps || kernel.iterations || kernel.loop || kernel.form || kernel.shared_bytes || kernel.registers ||
      !kernel.grid.empty() || !kernel.block.empty() || !kernel.cluster.empty() || !kernel.arguments.empty() ||
      !kernel.values.empty()) {
    throw InputError({kernel.file},
                     "a capture describes its own launches; of the kernel options it takes only --launch, --kernel, "
                     "--trips, --taken and --access");
  }
}

/// What to compile for, and which code to take from a file that has several.
std::optional<std::string> target_of(const std::string& gpu) {
  const Arch arch = arch_for(gpu, {});
  return arch.targets.empty() ? std::nullopt : std::optional(target_named(gpu).value_or(arch.targets.front()));
}

Input input_of(const KernelRequest& kernel, const std::optional<std::string>& target) {
  if (kernel.loaded) return kernel.loaded->inputs.front();
  const ReadOptions options{
      .form = kernel.form, .kernel = kernel.kernel, .target = target, .nvcc_options = kernel.nvcc_options};
  return kernel.text ? read_text(*kernel.text, kernel.file, options) : read_file(kernel.file, options);
}

/// The capture's own GPU, unless the request names another.
void choose_gpu_of_capture(Sources& sources, const Request& request) {
  const std::optional<std::string>& gpu = sources.capture->gpu;
  const std::optional<std::string> own = gpu ? card_named(*gpu) : std::nullopt;
  sources.arch = request.arch.value_or(own.value_or(std::string(kDefaultArch)));
  if (request.arch || own) return;
  if (gpu) {
    throw InputError(
        {sources.capture->file},
        fmt::format("its GPU, {}, is not modelled; choose one with --arch, from those that smsp gpus lists", *gpu));
  }
  sources.assumptions.push_back(
      fmt::format("The capture names no GPU, so {} was assumed; --arch chooses another.", kDefaultArch));
}

Sources read_captured_sources(const Request& request) {
  check_options_of_capture(request);
  const KernelRequest& kernel = request.kernels.front();
  const Sources* loaded = kernel.loaded.get();
  Sources sources{.capture = loaded != nullptr ? loaded->capture : read_capture(kernel.file)};
  choose_gpu_of_capture(sources, request);
  sources.captured_code =
      loaded != nullptr
          ? loaded->captured_code
          : std::make_shared<const CapturedCode>(read_captured_code(*sources.capture, target_of(sources.arch)));
  return sources;
}

/// Returns what it had to assume.
std::vector<std::string> choose_run(Subject& subject, const KernelRequest& request, const Arch& arch, bool is_trace) {
  if (!request.block.empty()) {
    append_arguments(subject.kernel.run.emplace<Launch>(launch_of(request)), request.values, subject.kernel.program);
    return {};
  }
  auto& script = std::get<Script>(subject.kernel.run);
  script.warps = request.warps.value_or(script.warps);
  script.iterations = request.iterations.value_or(script.iterations);
  if (is_trace) return notes_on_trace_accesses(subject.kernel.program, arch);
  LoopBody body = cut_loop(subject.kernel.program, request.loop);
  const Program whole = std::exchange(subject.kernel.program, std::move(body.program));
  subject.code = std::move(body.description);
  subject.open_ended = !request.iterations;
  append_new(body.assumptions, describe_loop_accesses(subject, whole, arch));
  return body.assumptions;
}

/// The kernels as they will run, but with the input's own control codes.
Scenario stage(const Sources& sources, const Request& request) {
  Scenario scenario = scenario_with_no_kernel(sources, request);
  // Control codes are right or wrong for the GPU itself, whatever --set makes of it.
  const Arch real = request.settings.empty() ? scenario.arch : load_arch(sources.arch);
  std::vector<std::vector<std::string>> assumed;
  for (std::size_t file = 0; file < sources.inputs.size(); ++file) {
    const Input& input = sources.inputs[file];
    check_options(request.kernels[file], input);
    for (const Kernel& kernel : input.kernels) {
      check_opcodes(kernel.program, scenario.arch);
      auto& subject = scenario.subjects.emplace_back(Subject{kernel, display_name(kernel.program)});
      auto& notes = assumed.emplace_back(choose_run(subject, request.kernels[file], scenario.arch, input.is_trace));
      notes.insert(notes.begin(), input.assumptions.begin(), input.assumptions.end());
      append_new(notes, check_legality(kernel.program, input.is_trace));
      if (!request.derive_control) append_new(notes, notes_on_early_reads(kernel, input.is_trace, real));
    }
  }
  for (std::size_t kernel = 0; kernel < assumed.size(); ++kernel) {
    for (const auto& text : assumed[kernel]) assume(scenario.assumptions, scenario, kernel, text);
  }
  return scenario;
}

/// A launch that flags describe is a sequence of one, so it finds in L2 what it left there itself.
void put_on_gpu(Subject& subject, const Arch& arch, const Request& request) {
  const auto* launch = std::get_if<Launch>(&subject.kernel.run);
  if (launch == nullptr) return;
  subject.grid = std::make_shared<const grid::Grid>(
      std::make_shared<const CompiledKernel>(subject.kernel.program, arch), *launch, arch, request.every_block);
  subject.conditions = grid::conditions_in_sequence(std::array{subject.grid.get()}, arch, request.cold).front();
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

std::string display_name(const Program& program) {
  if (program.name.empty()) return std::filesystem::path(program.file).stem().string();
  return demangled(program.name);
}

bool names_capture(const KernelRequest& kernel) {
  if (kernel.loaded) return kernel.loaded->capture.has_value();
  return !kernel.text && is_capture(kernel.file);
}

Sources read_files(const Request& request) {
  if (request.kernels.empty()) throw InputError("there is no FILE to simulate");
  if (std::ranges::any_of(request.kernels, names_capture)) return read_captured_sources(request);
  Sources sources{.arch = request.arch.value_or("")};
  std::optional<std::string> target = request.arch ? target_of(*request.arch) : std::nullopt;
  for (const auto& kernel : request.kernels) {
    const Input& input = sources.inputs.emplace_back(input_of(kernel, target));
    const auto& own_target = input.kernels.front().program.target;
    if (!sources.arch.empty() || own_target.empty()) continue;
    target = own_target;
    sources.arch = input.card.value_or(own_target);
  }
  return sources;
}

Sources read_sources(const Request& request) {
  Sources sources = read_files(request);
  if (sources.capture) return sources;
  if (const auto note = remark_on_choice(sources)) sources.inputs.front().assumptions.push_back(*note);
  if (sources.arch.empty()) sources.arch = kDefaultArch;
  return sources;
}

Scenario scenario_with_no_kernel(const Sources& sources, const Request& request) {
  Scenario scenario{.arch = arch_for(sources.arch, settings_of(request)), .assumptions = sources.assumptions};
  scenario.options.fast_forward = request.fast_forward;
  scenario.options.instruction_limit = request.max_instructions.value_or(scenario.options.instruction_limit);
  if (!scenario.arch.measured) {
    scenario.assumptions.push_back(
        fmt::format("The model of {} rests on published figures; it has not been checked against a real card.",
                    scenario.arch.name));
  }
  return scenario;
}

Scenario make_scenario(const Sources& sources, const Request& request) {
  if (sources.capture) {
    Scenario scenario = scenario_with_no_kernel(sources, request);
    const std::size_t index = chosen_launch(*sources.capture, request.kernels.front());
    scenario.subjects.push_back(Sequence(sources, scenario.arch, request).subject(index, scenario.assumptions));
    return scenario;
  }
  Scenario scenario = stage(sources, request);
  for (std::size_t index = 0; index < scenario.subjects.size(); ++index) {
    Subject& subject = scenario.subjects[index];
    for (const std::string& text : complete_control(subject.kernel, scenario.arch, request.derive_control)) {
      assume(scenario.assumptions, scenario, index, text);
    }
    put_on_gpu(subject, scenario.arch, request);
  }
  if ((request.cold || request.every_block) &&
      std::ranges::none_of(scenario.subjects, [](const Subject& each) { return each.grid != nullptr; })) {
    throw InputError("--cold and --every-block are for a launch, which needs --block or a capture");
  }
  choose_iterations(scenario);
  return scenario;
}

bool settings_change_control(const Sources& sources, const Request& request) {
  if (request.settings.empty() || request.derive_control || sources.capture) return false;
  const Scenario changed = stage(sources, request);
  const Arch unchanged = load_arch(sources.arch);
  return std::ranges::any_of(changed.subjects, [&](const Subject& subject) {
    return control_differs(subject.kernel, unchanged, changed.arch);
  });
}

void assume(std::vector<std::string>& assumptions, const Scenario& scenario, std::size_t kernel,
            const std::string& text) {
  append_new(assumptions, {scenario.subjects.size() > 1 ? scenario.subjects[kernel].name + ": " + text : text});
}

}  // namespace smsp
