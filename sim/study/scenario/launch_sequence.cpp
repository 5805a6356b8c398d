#include "study/scenario/launch_sequence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "sass/input/kernel_choice.hpp"
#include "study/scenario/code_faults.hpp"
#include "study/scenario/control_codes.hpp"
#include "study/scenario/launches.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace smsp {

LaunchSequence::LaunchSequence(const Sources& sources, const Arch& arch, const Query& query, const Progress& progress)
    : capture_(*sources.capture), device_(sources.device), entries_(capture_.launches.size()) {
  compile_code(*sources.captured_code, arch, query);
  // --trips, --taken and --access name addresses in one kernel, so they apply only to the chosen launch.
  const KernelQuery& options = query.kernels.front();
  const std::size_t steered =
      options.describes_data() ? capture_.launches[chosen_launch(capture_, options)].first_alike : entries_.size();

  std::mutex mutex;
  std::size_t done = 0;
  for_each_index(entries_.size(), [&](std::size_t index) {
    Entry& entry = entries_[index];
    if (entry.code != nullptr && !entry.fault && capture_.launches[index].first_alike == index) {
      Launch launch = capture_.launches[index].launch;
      if (index == steered) launch.data = options.data;
      try {
        entry.grid = execute_grid(entry.code->kernel, launch, arch, query.every_block);
      } catch (const exec::Deadlock& deadlock) {
        entry.deadlock = deadlock;
      } catch (const InputError& error) {
        entry.fault = error;
      }
    }
    const std::scoped_lock lock(mutex);
    if (progress) progress(++done, entries_.size());
  });
  follow_l2(arch, query.cold);
}

void LaunchSequence::follow_l2(const Arch& arch, bool cold) {
  std::vector<const grid::Grid*> grids;
  std::vector<std::size_t> grids_before = {0};  // by launch
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    entries_[index] = entries_[capture_.launches[index].first_alike];
    if (entries_[index].grid) grids.push_back(entries_[index].grid.get());
    grids_before.push_back(grids.size());
  }
  std::vector<grid::Interlude> interludes;
  for (const LibraryCall& call : capture_.library_calls) {
    if (call.device == device_) interludes.push_back({grids_before[call.launches_before], call.buffers});
  }
  for (const MemoryTransfer& transfer : capture_.transfers) {
    if (transfer.device != device_) continue;
    interludes.push_back({grids_before[transfer.launches_before], transfer.read()});
    interludes.push_back({grids_before[transfer.launches_before], transfer.written(), grid::L2Cache::Use::write});
  }
  std::ranges::stable_sort(interludes, {}, &grid::Interlude::launches_before);
  std::vector<grid::Conditions> conditions = simulate_l2(grids, arch, cold, interludes);
  auto next = conditions.begin();
  for (Entry& entry : entries_) {
    if (entry.grid) entry.conditions = std::move(*next++);
  }
}

void LaunchSequence::compile_code(const CapturedCode& inputs, const Arch& arch, const Query& query) {
  std::vector<std::pair<const CapturedLaunch*, Code*>> to_compile;
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const CapturedLaunch& captured = capture_.launches[index];
    if (captured.fault || captured.device != device_) continue;
    const auto [code, is_new] = code_.try_emplace({captured.code, captured.kernel});
    if (is_new) to_compile.emplace_back(&captured, &code->second);
    entries_[index].code = &code->second;
  }
  for_each_index(to_compile.size(), [&](std::size_t index) {
    const auto [captured, code] = to_compile[index];
    try {
      const auto& outcome = inputs.at({captured->code, captured->kernel});
      if (const auto* fault = std::get_if<InputError>(&outcome)) throw InputError(*fault);
      const auto& input = std::get<Input>(outcome);
      Kernel kernel{input.kernels.front().program, captured->launch};
      kernel.program.shared_bytes = captured->static_shared_bytes;
      check_opcodes(kernel.program, arch);
      code->assumptions = input.assumptions;
      append_new(code->assumptions, check_legality(kernel.program, false));
      append_new(code->assumptions, complete_control(kernel, arch, query.derive_control));
      code->kernel = std::make_shared<const CompiledKernel>(std::move(kernel.program), arch);
    } catch (const InputError& error) {
      code->fault = error;
    }
  });
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    Entry& entry = entries_[index];
    entry.fault = entry.code != nullptr ? entry.code->fault : capture_.launches[index].fault;
  }
}

std::size_t LaunchSequence::first_alike(std::size_t index) const {
  const Entry& own = entries_[index];
  if (!own.grid) return index;
  const auto is_alike = [&](const Entry& other) {
    return other.grid == own.grid && other.conditions == own.conditions;
  };
  return std::ranges::find_if(entries_, is_alike) - entries_.begin();
}

Subject LaunchSequence::subject(std::size_t index, std::vector<std::string>& assumptions) const {
  const Entry& entry = entries_[index];
  if (entry.fault) throw InputError(*entry.fault);
  if (entry.deadlock) throw exec::Deadlock(*entry.deadlock);
  const CapturedLaunch& captured = capture_.launches[index];
  append_new(assumptions, entry.code->assumptions);
  return {.kernel = {entry.code->kernel->program, captured.launch},
          .name = demangled(captured.kernel),
          .grid = entry.grid,
          .conditions = entry.conditions,
          .measured_microseconds = captured.measured_microseconds};
}

std::size_t chosen_launch(const Capture& capture, const KernelQuery& query) {
  const std::size_t count = capture.launches.size();
  const auto refuse = [&](const std::string& cause) { throw InputError({capture.file}, cause); };
  if (count == 0) refuse("the capture holds only library calls, which have no code to examine");
  if (query.launch && query.kernel) refuse("--launch and --kernel both pick a launch; give one or the other");
  if (query.launch.value_or(0) >= count)
    refuse(fmt::format("--launch: the capture has only launches 0 to {}", count - 1));
  if (query.launch) return *query.launch;
  if (!query.kernel && count > 1)
    refuse(fmt::format("the capture has {} launches; pick one with --launch N or --kernel NAME", count));
  std::vector<FunctionName> names;
  for (const CapturedLaunch& launch : capture.launches) names.push_back({launch.kernel});
  return choose_function(names, capture.file, {.kernel = query.kernel});
}

}  // namespace smsp
