#include "timing/sm/base/counts.hpp"

#include <algorithm>

namespace smsp {

// The structured bindings name every field, so a new one must be given its place here.
void combine_tallies(Counts& counts, const Counts& other,
                     const std::function<std::uint64_t(std::uint64_t own, std::uint64_t others)>& combine) {
  const auto tally = [&](std::uint64_t& own, std::uint64_t others) { own = combine(own, others); };
  const auto& [elapsed, instructions, issued, issue_cycles, warp_cycles, shared_wavefronts, conflict_wavefronts, stalls,
               pipes, jobs] = other;
  tally(counts.instructions, instructions);
  tally(counts.issued, issued);
  tally(counts.issue_cycles, issue_cycles);
  tally(counts.warp_cycles, warp_cycles);
  tally(counts.shared_wavefronts, shared_wavefronts);
  tally(counts.conflict_wavefronts, conflict_wavefronts);
  for (std::size_t i = 0; i < stalls.size(); ++i) tally(counts.stalls[i], stalls[i]);

  counts.pipes.resize(std::max(counts.pipes.size(), pipes.size()));
  for (std::size_t i = 0; i < pipes.size(); ++i) {
    const auto& [pipe_instructions, busy_cycles] = pipes[i];
    tally(counts.pipes[i].instructions, pipe_instructions);
    tally(counts.pipes[i].busy_cycles, busy_cycles);
  }
  counts.jobs.resize(std::max(counts.jobs.size(), jobs.size()));
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const auto& [job_elapsed, job_instructions, clock_share] = jobs[i];
    tally(counts.jobs[i].instructions, job_instructions);
  }
}

void add_tallies(Counts& sum, const Counts& part, std::uint64_t times) {
  combine_tallies(sum, part, [times](std::uint64_t own, std::uint64_t others) { return own + others * times; });
}

Counts tallies_since(Counts counts, const Counts& earlier) {
  combine_tallies(counts, earlier, std::minus<>());
  return counts;
}

}  // namespace smsp
