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

struct Suspect {
  Finding finding;
  double least_speedup = 1;  ///< that is worth a finding
  std::function<double()> speedup;
};

using Suspects = std::vector<Suspect>;

/// Those that lie in single instructions. The suspects refer to the evidence.
void add_suspect_code(const Evidence& evidence, Suspects& suspects);
/// Those that lie in the launch's shape.
void add_suspect_shape(const Evidence& evidence, Suspects& suspects);

}  // namespace smsp
