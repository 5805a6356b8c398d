#include "study/scenario/code_faults.hpp"

#include <fmt/core.h>

#include <span>

#include "sass/analysis/early_reads.hpp"
#include "sass/isa/legality.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

constexpr std::size_t kEarlyReadsListed = 5;

std::string cited(const Instruction& instruction) {
  return instruction.line > 0 ? fmt::format("`{}` in line {}", instruction.text, instruction.line)
                              : fmt::format("`{}` at {:#x}", instruction.text, instruction.address);
}

std::string cause_of(const EarlyRead& read, const Instruction& producer) {
  const std::string writer = cited(producer);
  switch (read.cause) {
    case EarlyRead::Cause::stall_counts:
      return fmt::format("{} needs at least {} cycles, and the stall counts give it {}", writer, read.needed,
                         read.cycles);
    case EarlyRead::Cause::no_counter: return fmt::format("{} raises no scoreboard counter to wait for", writer);
    case EarlyRead::Cause::no_wait: return fmt::format("nothing waits for the scoreboard counter of {}", writer);
    case EarlyRead::Cause::counter_late:
      return fmt::format("{} needs a stall count of {} to raise its scoreboard counter", writer, read.needed);
  }
  return {};
}

Successors flow_of(const Kernel& kernel, bool is_trace) {
  if (!is_trace) return successors_of(kernel.program);
  const auto& script = std::get<Script>(kernel.run);
  Successors successors = successors_of(kernel.program, script);
  if (script.iterations == 1) successors.back().pop_back();  // the way back to the top
  return successors;
}

}  // namespace

std::vector<std::string> check_legality(const Program& program, bool is_trace) {
  for (const Instruction& instruction : program.instructions) {
    const std::optional<std::string> cause = why_illegal(instruction);
    if (!cause) continue;
    if (!is_trace) throw InputError(program.location_of(instruction), *cause, instruction.written);
    return {fmt::format("A GPU would refuse {}: {}. It is timed as written.", cited(instruction), *cause)};
  }
  return {};
}

std::vector<EarlyReadNote> notes_on_early_reads(const Kernel& kernel, bool is_trace, const Arch& arch) {
  const auto& code = kernel.program.instructions;
  const std::string& target = kernel.program.target;
  const auto is_own = [&](const std::string& own) { return target.starts_with(own); };
  if (target.starts_with("sm_") && std::ranges::none_of(arch.targets, is_own)) return {};
  const std::vector<EarlyRead> reads = find_early_reads(kernel.program, flow_of(kernel, is_trace), arch);
  std::vector<EarlyReadNote> notes;
  for (const EarlyRead& read : std::span(reads).first(std::min(reads.size(), kEarlyReadsListed))) {
    notes.push_back({fmt::format("{} reads {}", cited(code[read.reader]), name_of(read.read)),
                     cause_of(read, code[read.producer])});
  }
  if (reads.size() > kEarlyReadsListed) {
    notes.push_back({fmt::format("{} more read a result", grouped(reads.size() - kEarlyReadsListed)),
                     "--derive-control chooses new control codes"});
  }
  return notes;
}

}  // namespace smsp
