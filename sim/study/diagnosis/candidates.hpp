// Signs of waste whose cost is not yet known. A candidate becomes a finding if its fix gains enough.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "study/diagnosis/what_if.hpp"
#include "study/metrics/usage.hpp"

namespace smsp {

/// A smaller gain is lost among the model's errors.
inline constexpr double kLeastGainOfFix = 1.03;
/// Waste that keeps its unit busy for a smaller share of all cycles is not worth another run.
inline constexpr double kLeastWaste = 0.03;

using Indices = std::vector<std::size_t>;

/// The instructions that a kind of waste lies in, the worst first.
struct WastefulInstructions {
  Indices indices;
  double waste = 0;
};

struct Evidence {
  const Result& result;
  const GpuResult& gpu;
  const Arch& arch;
  const grid::Grid& grid;
  const grid::Traffic& traffic;
  const LaunchWhatIf& what_if;
  std::span<const Usage> usage;

  [[nodiscard]] const Program& code() const { return grid.launch->kernel().program; }
  [[nodiscard]] Role role_at(std::size_t index) const { return grid.launch->kernel().roles[index]; }

  template <class Waste>
  [[nodiscard]] WastefulInstructions rank_by_waste(Waste waste_of) const {
    WastefulInstructions found;
    for (std::size_t index = 0; index < usage.size(); ++index) {
      const auto waste = static_cast<double>(waste_of(index));
      if (waste > 0) found.indices.push_back(index);
      found.waste += waste;
    }
    std::ranges::stable_sort(found.indices, std::greater<>(), waste_of);
    return found;
  }

  [[nodiscard]] Finding finding_at(std::string kind, const Indices& indices, std::string text, std::string cure) const;
};

struct FindingCandidate {
  Finding finding;
  double least_speedup = 1;  ///< that is worth a finding
  Fix fix;
};

using FindingCandidates = std::vector<FindingCandidate>;

// `evidence` must outlive the candidates that each of these adds.

/// Those about accesses to memory.
void add_memory_candidates(const Evidence& evidence, FindingCandidates& candidates);
/// Those about arithmetic and branches.
void add_code_candidates(const Evidence& evidence, FindingCandidates& candidates);
/// Those about the size of the grid and of its blocks.
void add_grid_candidates(const Evidence& evidence, FindingCandidates& candidates);

}  // namespace smsp
