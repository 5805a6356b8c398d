#include "study/scenario/launch_sequence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "program/record/file_names.hpp"
#include "sass/input/kernel_choice.hpp"
#include "sass/isa/layout.hpp"
#include "study/scenario/code_faults.hpp"
#include "study/scenario/control_codes.hpp"
#include "study/scenario/launches.hpp"
#include "study/scenario/library_arrays.hpp"
#include "support/log.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace smsp {

LaunchSequence::LaunchSequence(const Sources& sources, const Arch& arch, const Query& query)
    : capture_(*sources.capture),
      arch_(arch),
      device_(sources.device),
      is_cold_(query.cold),
      entries_(capture_.launches.size()),
      repertoire_(arch, query.every_block) {
  compile_code(*sources.captured_code, query);
  list_steps(query);
  for (const std::size_t work : steps_) repertoire_.pass_over(work);
  log_line(fmt::format("simulating L2 for one line in {}", grid::kLineSampling));
}

void LaunchSequence::compile_code(const CapturedCode& inputs, const Query& query) {
  std::vector<std::pair<const CapturedLaunch*, Code*>> to_compile;
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const CapturedLaunch& captured = capture_.launches[index];
    entries_[index].first_alike = index;
    if (captured.fault || captured.device != device_) continue;
    const auto [code, is_new] = code_.try_emplace({captured.code, captured.kernel});
    if (is_new) to_compile.emplace_back(&captured, &code->second);
    entries_[index].code = &code->second;
  }
  for_each_index(to_compile.size(), [&](std::size_t index) {
    const auto [captured, code] = to_compile[index];
    code->kernel.code_name = captured->code.string() + captured->kernel;
    try {
      const auto& outcome = inputs.at({captured->code, captured->kernel});
      if (const auto* fault = std::get_if<InputError>(&outcome)) throw InputError(*fault);
      const auto& input = std::get<Input>(outcome);
      Kernel kernel{input.kernels.front().program, captured->launch};
      kernel.program.shared_bytes = captured->static_shared_bytes;
      check_opcodes(kernel.program, arch_);
      code->assumptions = input.assumptions;
      append_new(code->assumptions, check_legality(kernel.program, false));
      append_new(code->assumptions, complete_control(kernel, arch_, query.derive_control));
      code->kernel.code = std::make_shared<const CompiledKernel>(std::move(kernel.program), arch_);
      code->kernel.reach = device::reach_of(*code->kernel.code);
      code->reach = std::make_shared<const device::Reach>(code->kernel.reach);
    } catch (const InputError& error) {
      code->kernel.unreadable = error;
    }
  });
}

/// Launches of one kind share the look.
std::optional<device::ArrayUse> LaunchSequence::use_of_array(std::size_t launch, std::uint64_t address) {
  if (launch >= entries_.size() || entries_[launch].code == nullptr) return std::nullopt;
  const std::size_t work = entries_[launch].work;
  const std::vector<std::uint64_t>& pointers = repertoire_.identity(work).pointers;
  const auto pointer = std::ranges::find(pointers, address);
  if (pointer == pointers.end()) return std::nullopt;
  const auto [uses, is_new] = array_uses_.try_emplace(repertoire_.first_of_kind(work));
  if (is_new) {
    device::Call call;
    call.kernel = &entries_[launch].code->kernel;
    call.launch = capture_.launches[launch].launch;
    uses->second = device::uses_of_arrays(call, pointers, arch_);
  }
  return uses->second[pointer - pointers.begin()];
}

void LaunchSequence::list_steps(const Query& query) {
  // --trips, --taken and --access name addresses in one kernel, so they apply only to the chosen launch.
  const KernelQuery& options = query.kernels.front();
  const std::size_t steered =
      options.describes_data() ? capture_.launches[chosen_launch(capture_, options)].first_alike : entries_.size();
  record::Identities identities(arch_, "");
  std::map<std::string, std::size_t> works;  // by their hashes
  const auto number_of = [&](record::Work work) {
    record::Identity identity = identities.of(work);
    const auto [known, is_new] = works.try_emplace(identity.hash);
    if (is_new) known->second = repertoire_.add(std::move(work), std::move(identity));
    return known->second;
  };
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    const CapturedLaunch& captured = capture_.launches[index];
    Entry& entry = entries_[index];
    if (entry.code == nullptr) continue;
    record::KernelWork work{captured.kernel, &entry.code->kernel, captured.launch};
    if (index == steered) work.launch.data = options.data;
    entry.work = captured.first_alike == index ? number_of(std::move(work)) : entries_[captured.first_alike].work;
  }
  std::set<std::uint64_t> starts;
  for (const LibraryCall& call : capture_.library_calls) {
    for (const Buffer& buffer : call.buffers) starts.insert(buffer.address);
  }
  using Kind = smsp::Entry::Kind;
  for (const smsp::Entry& queued : capture_.entries) {
    if (queued.kind == Kind::launch && entries_[queued.index].code != nullptr) {
      launch_at_[steps_.size()] = queued.index;
      steps_.push_back(entries_[queued.index].work);
    } else if (queued.kind == Kind::library_call && capture_.library_calls[queued.index].device == device_) {
      const LibraryCall& call = capture_.library_calls[queued.index];
      const auto use_by = [&](int places, std::uint64_t address) {
        return use_of_array(call.launches_before + places - (places > 0 ? 1 : 0), address);
      };
      steps_.push_back(number_of(with_likely_arrays(call, use_by, starts, arch_)));
    } else if (queued.kind == Kind::transfer && capture_.transfers[queued.index].device == device_) {
      steps_.push_back(number_of(capture_.transfers[queued.index]));
    }
  }
}

/// The next work has touched all its lines when it last ran, so what it finds depends only on what has run since.
std::string LaunchSequence::steps_since_last_run() const {
  std::vector<std::size_t> works = {steps_[next_]};
  for (std::size_t step = next_ + steps_.size() - 1; !is_cold_ && work_at(step) != works.front(); --step)
    works.push_back(work_at(step));
  return record::hash_of({reinterpret_cast<const char*>(works.data()), std::span(works).size_bytes()});
}

/// An SM's instruction caches keep a kernel from one launch to the next, until other kernels have filled them. A closed
/// library's kernels are large, and a few of them do that.
bool LaunchSequence::is_code_pushed_out() const {
  const auto code_at = [&](std::size_t step) {
    const auto* launch = std::get_if<record::KernelWork>(&repertoire_.work(work_at(step)));
    return launch != nullptr ? launch->kernel->code.get() : nullptr;
  };
  constexpr std::size_t kCallsThatFill = 4;
  std::set<const CompiledKernel*> between = {nullptr};
  std::set<std::string_view> calls;
  std::size_t bytes = 0;
  for (std::size_t step = next_ + steps_.size() - 1; code_at(step) != code_at(next_); --step) {
    if (between.insert(code_at(step)).second) bytes += code_at(step)->roles.size() * kInstructionBytes;
    if (const auto* call = std::get_if<LibraryCall>(&repertoire_.work(work_at(step)));
        call != nullptr && calls.insert(call->name).second) {
      bytes += arch_.front.fetch.l1_5.bytes / kCallsThatFill;
    }
    if (std::cmp_greater_equal(bytes, arch_.front.fetch.l1_5.bytes)) return true;
  }
  return false;
}

grid::Conditions LaunchSequence::next_conditions_of(std::size_t work) {
  if (is_cold_) return conditions_alone(*repertoire_.grid_of(work), arch_, true);
  std::shared_ptr<const grid::Grid> before;
  for (std::size_t step = next_ + steps_.size() - 1; !before; --step) before = repertoire_.grid_of(work_at(step));
  return repertoire_.run(work, before.get(), is_code_pushed_out());
}

void LaunchSequence::run_launch(std::size_t index) {
  Entry& entry = entries_[index];
  const auto [earlier, is_new] = by_history_.try_emplace(steps_since_last_run(), index);
  if (!is_new) {
    entry.first_alike = entries_[earlier->second].first_alike;
    return repertoire_.pass_over(entry.work);
  }
  if (!repertoire_.grid_of(entry.work)) return;
  grid::Conditions conditions = next_conditions_of(entry.work);
  const std::size_t kind = repertoire_.first_of_kind(entry.work);
  for (auto [other, end] = unlike_.equal_range(kind); other != end; ++other) {
    if (!are_alike(entries_[other->second].conditions, conditions)) continue;
    entry.first_alike = other->second;
    return;
  }
  entry.conditions = std::move(conditions);
  unlike_.emplace(kind, index);
}

void LaunchSequence::skip_to(std::size_t index) {
  if (entries_[index].code == nullptr) return;
  for (; !launch_at_.contains(next_) || launch_at_[next_] != index; ++next_) repertoire_.pass_over(steps_.at(next_));
  run_launch(index);
  ++next_;
}

std::vector<std::size_t> LaunchSequence::run_some() {
  // Enough to keep all cores busy, with few grids in memory.
  constexpr std::size_t kStepsAtOnce = 48;
  const std::size_t end = std::min(next_ + kStepsAtOnce, steps_.size());
  repertoire_.forget_old_grids();
  repertoire_.survey(std::span(steps_).first(end).subspan(next_));
  std::vector<std::size_t> unlike;
  for (; next_ < end; ++next_) {
    const auto launch = launch_at_.find(next_);
    if (launch == launch_at_.end()) {
      repertoire_.pass_over(steps_[next_]);
      continue;
    }
    run_launch(launch->second);
    if (first_alike(launch->second) == launch->second) unlike.push_back(launch->second);
  }
  return unlike;
}

Subject LaunchSequence::subject(std::size_t index, std::vector<std::string>& assumptions) {
  const CapturedLaunch& captured = capture_.launches[index];
  if (captured.fault) throw InputError(*captured.fault);
  const Entry& entry = entries_[first_alike(index)];
  std::shared_ptr<const grid::Grid> grid = repertoire_.grid_of(entry.work);
  if (!grid) std::rethrow_exception(repertoire_.failure(entry.work));
  append_new(assumptions, entry.code->assumptions);
  const auto& surveyed = std::get<record::KernelWork>(repertoire_.work(repertoire_.first_of_kind(entry.work)));
  return {.kernel = {entry.code->kernel.code->program, surveyed.launch},
          .name = demangled(captured.kernel),
          .grid = std::move(grid),
          .conditions = entry.conditions,
          .reach = entry.code->reach,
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
