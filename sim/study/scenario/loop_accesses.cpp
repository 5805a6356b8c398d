#include "study/scenario/loop_accesses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sass/analysis/loop_body.hpp"
#include "sass/input/read.hpp"
#include "support/text.hpp"
#include "timing/lowering/sample_accesses.hpp"

namespace smsp {
namespace {

bool lacks_level(const Instruction& instruction, const Arch& arch) {
  const Role role = arch.class_of(instruction)->role;
  return (is_global_access(role) || role == Role::async_copy) && !instruction.memory.level;
}

std::vector<std::string> notes_on_profile(const Program& loop) {
  const auto is_unplaced = [](const Instruction& at) { return at.memory.sectors && !at.memory.level; };
  if (std::ranges::none_of(loop.instructions, is_unplaced)) return {};
  return {
      "The profile gives each access's sectors, but not where they were found, so they hit in L1; an .ncu-rep has that "
      "too."};
}

}  // namespace

std::vector<std::string> describe_loop_accesses(Subject& subject, const Program& whole, const Arch& arch,
                                                AccessSamples& samples) {
  Program& loop = subject.kernel.program;
  subject.runs_on_every_sm = has_measured_accesses(loop);
  if (subject.runs_on_every_sm) return notes_on_profile(loop);
  const auto needs_hint = [&](const Instruction& at) {
    const bool never_runs = at.guard.is_fixed() && at.guard_inverted;
    return !never_runs && (lacks_level(at, arch) || is_shared_access(arch.class_of(at)->role));
  };
  if (std::ranges::none_of(loop.instructions, needs_hint)) return {};

  const std::map<std::uint64_t, MemoryHint>& hints = samples.of(whole, loop, arch);
  bool global = false;
  bool shared = false;
  for (Instruction& instruction : loop.instructions) {
    if (!needs_hint(instruction)) continue;
    const auto hint = hints.find(instruction.address);
    if (hint != hints.end()) {
      instruction.memory = hint->second;
      subject.runs_on_every_sm |= hint->second.level == MemoryLevel::device;
    } else {
      (lacks_level(instruction, arch) ? global : shared) = true;
    }
  }

  std::vector<std::string> notes;
  if (!hints.empty()) {
    notes.push_back(
        fmt::format("The addresses come from a short run from the kernel's entry, with {} for each of its numeric "
                    "parameters; --block and --arg give the real ones.",
                    grouped(kStandInParameter)));
  }
  std::vector<std::string> taken;
  if (global) {
    taken.emplace_back("global and local accesses are coalesced and hit in L1");
    subject.unjudged = {"memory_latency", "memory_bandwidth"};
  }
  if (shared) {
    taken.emplace_back("shared memory has no bank conflicts");
    subject.unjudged.emplace_back("shared_bank_conflicts");
  }
  if (!taken.empty()) {
    notes.push_back(fmt::format("{} are unknown, so {}; --block runs a launch and computes them.",
                                hints.empty() ? "Addresses" : "Some addresses", joined(taken, ", and ")));
  }
  // Once most accesses have been sampled, memory can be judged, even if a few others were never reached.
  if (!hints.empty()) subject.unjudged.clear();
  return notes;
}

std::vector<std::string> notes_on_trace_accesses(const Program& program, const Arch& arch) {
  if (std::ranges::none_of(program.instructions, [&](const Instruction& at) { return lacks_level(at, arch); }))
    return {};
  return {"Global and local accesses hit in L1; the .memory directive names another level."};
}

}  // namespace smsp
