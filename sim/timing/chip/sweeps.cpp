#include "timing/chip/sweeps.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "support/ratio.hpp"

namespace smsp::grid {
namespace {

/// Fewer could lie on a line by chance.
constexpr std::size_t kLeastSamples = 6;
/// Of what a window sweeps: how far from its place on the line a cluster may reach.
constexpr double kMostDisorder = 0.25;
/// Of L2: a table of this size stays there beside the sweeps, whichever part of it is used.
constexpr double kSmallShare = 1.0 / 32;

/// The instructions whose ranges overlap.
struct Array {
  LineRange range;
  std::vector<std::uint32_t> instructions;
  std::int64_t read_sectors = 0;  ///< by all samples
  std::int64_t stored_sectors = 0;
};

std::vector<Array> arrays_of(const std::deque<ClusterRecord>& samples) {
  std::map<std::uint32_t, InstructionUse> uses;
  for (const ClusterRecord& sample : samples) {
    for (const auto& [instruction, use] : sample.uses) {
      InstructionUse& sum = uses[instruction];
      sum.sectors += use.sectors;
      sum.lines.extend_to(use.lines);
      sum.stores = use.stores;
    }
  }
  std::vector<std::pair<std::uint32_t, InstructionUse>> in_order(uses.begin(), uses.end());
  std::ranges::stable_sort(in_order, {}, [](const auto& each) { return each.second.lines.lowest; });
  std::vector<Array> arrays;
  for (const auto& [instruction, use] : in_order) {
    if (arrays.empty() || use.lines.lowest > arrays.back().range.highest) arrays.emplace_back();
    Array& array = arrays.back();
    array.range.extend_to(use.lines);
    array.instructions.push_back(instruction);
    (use.stores ? array.stored_sectors : array.read_sectors) += use.sectors;
  }
  return arrays;
}

std::optional<double> lines_per_cluster(const Array& array, const std::deque<ClusterRecord>& samples,
                                        std::uint64_t window) {
  struct Point {
    double cluster = 0;
    double lowest = 0;
    double highest = 0;
  };
  std::vector<Point> points;
  for (const ClusterRecord& sample : samples) {
    LineRange range;
    for (const std::uint32_t instruction : array.instructions) {
      if (const auto use = sample.uses.find(instruction); use != sample.uses.end()) range.extend_to(use->second.lines);
    }
    if (range.lowest > range.highest) return std::nullopt;
    points.push_back({static_cast<double>(sample.index), static_cast<double>(range.lowest - array.range.lowest),
                      static_cast<double>(range.highest - array.range.lowest)});
  }
  const Point& first = points.front();
  const double slope = (points.back().lowest - first.lowest) / (points.back().cluster - first.cluster);
  const double most = kMostDisorder * std::abs(slope) * static_cast<double>(window);
  const auto is_in_place = [&](const Point& point) {
    const double place = first.lowest + slope * (point.cluster - first.cluster);
    return place - point.lowest <= most && point.highest - place <= most;
  };
  return std::ranges::all_of(points, is_in_place) ? std::optional(slope) : std::nullopt;
}

}  // namespace

bool streams_through_l2(const std::deque<ClusterRecord>& samples, std::uint64_t clusters, const Arch& arch) {
  constexpr double kTimesL2 = 4;
  constexpr double kMostReads = 1.25;
  const auto l2_bytes = static_cast<double>(arch.memory.l2_bytes);
  const double bytes_by_sector = exec::kSectorBytes * ratio(clusters, samples.size());
  double moved = 0;
  for (const Array& array : arrays_of(samples)) {
    const auto bytes = static_cast<double>((array.range.highest - array.range.lowest + 1) * exec::kLineBytes);
    const double read = bytes_by_sector * static_cast<double>(array.read_sectors);
    if (bytes > kSmallShare * l2_bytes && read > kMostReads * bytes) return false;
    moved += std::min(bytes, read + bytes_by_sector * static_cast<double>(array.stored_sectors));
  }
  return moved > kTimesL2 * l2_bytes;
}

std::optional<std::vector<double>> find_sweeps(const std::deque<ClusterRecord>& samples, std::size_t instructions,
                                               std::uint64_t window, const Arch& arch) {
  if (samples.size() < kLeastSamples) return std::nullopt;
  const double small_lines = kSmallShare * static_cast<double>(arch.memory.l2_bytes) / exec::kLineBytes;
  std::vector<double> by_instruction(instructions);
  for (const Array& array : arrays_of(samples)) {
    const std::optional<double> slope = lines_per_cluster(array, samples, window);
    if (!slope && static_cast<double>(array.range.highest - array.range.lowest) > small_lines) return std::nullopt;
    for (const std::uint32_t instruction : array.instructions) by_instruction[instruction] = slope.value_or(0);
  }
  return by_instruction;
}

}  // namespace smsp::grid
