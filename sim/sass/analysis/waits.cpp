#include "sass/analysis/waits.hpp"

#include <algorithm>
#include <set>

#include "sass/isa/effects.hpp"

namespace smsp {
namespace {

/// With a back-off and a time limit, a wait is still shorter than this.
constexpr int kLongestWaitLoop = 48;

/// Whether other warps can see what it does, or it is arithmetic that no wait needs.
bool does_work(const Instruction& instruction) {
  const OpcodeTraits& traits = instruction.traits();
  const std::string_view opcode = instruction.opcode;
  const bool stores = traits.widths == Widths::data && result_operands(instruction) == 0;
  const bool signals = opcode == "SYNCS" && !tests_phase(instruction);
  const bool copies = opcode.starts_with("UTMA") || opcode.starts_with("UBLK");
  return stores || signals || copies || traits.is_mma() || traits.widths == Widths::doubles || opcode == "FFMA" ||
         opcode == "FADD" || opcode == "FMUL";
}

bool polls_memory(const Instruction& instruction) {
  const bool coherent = instruction.has("STRONG") || instruction.opcode.starts_with("ATOM");
  return coherent && instruction.traits().widths == Widths::data;
}

}  // namespace

bool tests_phase(const Instruction& instruction) {
  return instruction.opcode == "SYNCS" && instruction.has("PHASECHK");
}

std::vector<bool> find_wait_loops(const Program& program, const LoopNest& nest) {
  struct LoopContent {
    int instructions = 0;
    bool works = false;
    bool tests_mbarrier = false;
    bool polls = false;
  };
  std::vector<LoopContent> contents(nest.innermost.size());
  for (std::size_t i = 0; i < contents.size(); ++i) {
    if (nest.innermost[i] == LoopNest::kNone) continue;
    const Instruction& instruction = program.instructions[i];
    LoopContent& content = contents[nest.innermost[i]];
    ++content.instructions;
    content.works |= does_work(instruction);
    content.tests_mbarrier |= tests_phase(instruction);
    content.polls |= instruction.opcode == "NANOSLEEP" || polls_memory(instruction);
  }
  std::vector<bool> waits(contents.size());
  for (auto head = nest.heads.rbegin(); head != nest.heads.rend(); ++head) {
    const LoopContent& content = contents[*head];
    const int outer = nest.outer[*head];
    // A loop of sleeps or of coherent loads that stands alone may be just what its kernel is about.
    const bool waits_for_something = content.tests_mbarrier || (content.polls && nest.heads.size() > 1);
    waits[*head] = waits_for_something && !content.works && content.instructions <= kLongestWaitLoop;
    if (outer != LoopNest::kNone && !waits[*head]) contents[outer].works = true;
  }
  return waits;
}

std::vector<int> retries_on(const Program& program, const LoopNest& nest, std::span<const int> path) {
  const std::vector<bool> waits = find_wait_loops(program, nest);
  std::vector<int> retries;
  std::set<Register> succeeded;  // predicates that hold the outcome of a wait
  for (const int index : path) {
    const Instruction& instruction = program.instructions[index];
    const bool in_wait_loop = nest.innermost[index] != LoopNest::kNone && waits[nest.innermost[index]];
    const bool backs_off = instruction.opcode == "NANOSLEEP" && (in_wait_loop || instruction.has("SYNCS"));
    const bool after_failure = instruction.guard_inverted && succeeded.contains(instruction.guard);
    // A branch stays: it reads the outcome, and so makes the warp wait for it.
    if (backs_off || (after_failure && instruction.traits().transfer == Transfer::none)) {
      retries.push_back(index);
      continue;
    }
    for (const RegisterUse& use : effects_of(instruction).writes) {
      succeeded.erase(use.first);
      if (tests_phase(instruction)) succeeded.insert(use.first);
    }
  }
  return retries;
}

}  // namespace smsp
