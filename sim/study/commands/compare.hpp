// Two kernels, launches or captures, or one of them on two GPUs.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "smsp/result.hpp"
#include "study/commands/whole_capture.hpp"
#include "study/options/query.hpp"

namespace smsp {

/// Two times that differ by less count as the same.
inline constexpr double kSameSpeed = 0.005;

struct CompareQuery {
  Query before;
  Query after;
  std::optional<double> max_slowdown;  ///< 0.05 lets the second take 5% longer
};

/// The check of --max-slowdown. Its figures are fractions by which the second side takes longer than the first.
struct Gate {
  double max_slowdown = 0;
  double slowdown = 0;
  double noise = 0;  ///< the part of it that another start of the warps removes; found only if it is over the limit

  [[nodiscard]] bool passed() const { return slowdown - noise <= max_slowdown; }
};

/// The gate fails only if the second side at its best is still too slow against the first at its worst. `range_of` is
/// asked only then, for the range of a side's time over the ways in which its warps can start, relative to that time.
std::optional<Gate> gate_for(std::optional<double> max_slowdown, double speedup,
                             const std::function<Range(std::size_t side)>& range_of);
/// The query whose result has that range, and the range of such a result.
Query with_phases(Query query);
Range range_over_phases(const Result& result);

struct Change {
  std::string name;
  double before = 0;
  double after = 0;
};

struct Comparison {
  std::string before_file;
  std::string after_file;
  Result before;
  Result after;
  bool per_iteration = false;  ///< of two repeated loops; else the figures below are of the whole runs
  Change cycles;
  Change instructions;
  Change shared_wavefronts;
  double speedup = 1;
  double doubt = 0;             ///< how far the model may be off in the speed-up
  std::vector<Change> opcodes;  ///< warp instructions, the greatest change first
  std::vector<Change> stalls;   ///< warp-cycles, the greatest change first
  std::string verdict;
  std::vector<std::string> assumptions;
  std::optional<Gate> gate;
};

struct CaptureComparison {
  /// Indices of launches. One is absent where only one capture has such a launch.
  struct Pair {
    std::optional<std::size_t> before;
    std::optional<std::size_t> after;
  };

  CaptureResult before;
  CaptureResult after;
  std::vector<Pair> pairs;
  double speedup = 1;  ///< of the sums
  double doubt = 0;    ///< from the launches that differ
  std::optional<Gate> gate;
};

/// Whether the sides differ, but by so little that the GPU may as well show the opposite.
bool is_within_doubt(double speedup, double doubt);

/// Throws InputError.
Comparison compare(const CompareQuery& query);

/// For queries that both ask for a whole capture. Throws InputError.
CaptureComparison compare_captures(const CompareQuery& query);

}  // namespace smsp
