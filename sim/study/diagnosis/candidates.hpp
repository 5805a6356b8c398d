// Signs of waste whose cost is not yet known. A candidate becomes a finding if its fix gains enough.
#pragma once

#include "study/diagnosis/what_if.hpp"
#include "study/metrics/usage.hpp"

namespace smsp {

struct Evidence {
  const Result& result;
  const GpuResult& gpu;
  const Arch& arch;
  const grid::Grid& grid;
  const LaunchWhatIf& what_if;
  std::span<const Usage> usage;
};

struct FindingCandidate {
  Finding finding;
  double least_speedup = 1;  ///< that is worth a finding
  std::function<double()> speedup;
};

using FindingCandidates = std::vector<FindingCandidate>;

/// Adds the candidates that concern single instructions. `evidence` must outlive them.
void add_code_candidates(const Evidence& evidence, FindingCandidates& candidates);
/// Adds the candidates that concern the size of the grid and of its blocks.
void add_grid_candidates(const Evidence& evidence, FindingCandidates& candidates);

}  // namespace smsp
