#include "study/diagnosis/candidates.hpp"

#include "study/metrics/instruction_profiler.hpp"

namespace smsp {

Finding Evidence::finding_at(std::string kind, const Indices& indices, std::string text, std::string cure) const {
  const auto is_about_worst = [&](const exec::Assumption& guess) {
    return guess.instruction == indices.front() && guess.what != exec::Assumed::guard;
  };
  if (std::ranges::any_of(what_if.guesses(), is_about_worst)) text += " That rests on a guess about loaded data.";
  const Instruction& worst = code().instructions[indices.front()];
  Finding finding{std::move(kind), {}, worst.text, source_name(worst.source), std::move(text), std::move(cure)};
  for (const std::size_t index : indices) finding.addresses.push_back(code().instructions[index].address);
  return finding;
}

}  // namespace smsp
