#include "study/wording/triton.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>

#include "study/wording/verdict.hpp"

namespace smsp {

bool is_from_triton(const Program& program) {
  const auto is_python = [](const Instruction& instruction) { return instruction.source.file.ends_with(".py"); };
  return program.required_block && std::ranges::any_of(program.instructions, is_python);
}

void put_in_tritons_words(std::vector<Finding>& findings) {
  static const std::map<std::string_view, std::string_view> cures = {
      {"uncoalesced_access",
       "Let one dimension of the pointers be contiguous. Triton uses vectors only if it knows that, and that strides "
       "and a mask's bound are multiples of 16; tl.multiple_of and tl.max_contiguous tell it."},
      {"bank_conflicts",
       "Triton chooses the layout of shared memory. Load an operand in the order in which tl.dot needs it, with no "
       "tl.trans or tl.reshape in between."},
      {"register_spills", "Keep fewer tensors alive at once, or go through the widest in a loop."},
      {"serialized_wgmma", "Accumulate with tl.dot(a, b, acc), and leave acc alone until the loop ends."},
      {"accidental_fp64", "Look for a tensor of float64 among the arguments, or convert with .to(tl.float32)."},
      {"contended_atomics", "Reduce within the program first, as with tl.sum, and call tl.atomic_add once."},
      {"idle_sms", "Launch more programs, as by splitting a reduction over another axis of the grid."},
      {"tail", "Launch one program for each SM, and let it loop over the tiles, the longest first."},
      {"low_occupancy", "Keep fewer tensors alive at once, so that more programs fit, or launch more programs."},
  };
  for (Finding& finding : findings) {
    if (const auto cure = cures.find(finding.kind); cure != cures.end()) finding.cure = cure->second;
  }
}

void add_from_compiler(Result& result, const std::vector<Finding>& findings,
                       const std::vector<std::string>& parameters) {
  // That is why those accesses are uncoalesced, and its gain was compiled.
  if (std::ranges::count(findings, "unknown_alignment", &Finding::kind) > 0)
    std::erase_if(result.findings, [](const Finding& finding) { return finding.kind == "uncoalesced_access"; });
  if (!findings.empty()) {
    // What several fixes would gain together was simulated for the first build alone.
    result.findings_speedup.reset();
    std::erase_if(result.findings, [](const Finding& finding) { return finding.speedup_after_others.has_value(); });
  }
  result.findings.insert(result.findings.end(), findings.begin(), findings.end());
  std::ranges::stable_sort(result.findings, std::greater<>(), &Finding::speedup);
  for (Guess& guess : result.guesses) {
    if (guess.parameter_index && *guess.parameter_index < parameters.size())
      guess.parameter = parameters[*guess.parameter_index];
  }
  result.verdict = verdict_of(result, {});
}

}  // namespace smsp
