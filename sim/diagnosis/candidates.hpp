// Signs of waste, before their cost is known. A suspect becomes a finding if its fix gains enough.
#pragma once

#include "diagnosis/what_if.hpp"
#include "metrics/usage.hpp"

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

/// Those that lie in single instructions. The suspects refer to the evidence.
void add_code_candidates(const Evidence& evidence, FindingCandidates& candidates);
/// Those that lie in the launch's shape.
void add_grid_candidates(const Evidence& evidence, FindingCandidates& candidates);

}  // namespace smsp
