#include "study/commands/gate/changes.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace smsp {
namespace {

using KernelKey = std::pair<std::string_view, std::size_t>;

std::string_view without_parameters(std::string_view name) {
  int depth = 0;
  for (std::size_t at = name.size(); name.ends_with(')') && at-- > 0;) {
    depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

}  // namespace

int spills_in(const Program& program) {
  return static_cast<int>(std::ranges::count(program.instructions, AddressSpace::local,
                                             [](const Instruction& each) { return each.traits().space; }));
}

KernelFigures figures_of_launch(const Result& result, const Program& program) {
  const Residency occupancy = result.kernels.front().occupancy.value_or(Residency{});
  return {.registers = occupancy.registers,
          .shared_bytes = occupancy.shared_bytes,
          .spills = spills_in(program),
          .warps_at_once = occupancy.warps_at_once,
          .microseconds = result.microseconds};
}

std::size_t BuildComparison::count_too_slow() const {
  return std::ranges::count_if(kernels, &KernelChange::is_too_slow);
}

std::size_t BuildComparison::count_failures() const {
  return std::ranges::count_if(kernels, [](const KernelChange& kernel) { return kernel.error.has_value(); });
}

BuildComparison pair_kernels(const BothSides<std::vector<KernelIdentity>>& sides) {
  BuildComparison found;
  BothSides<std::vector<std::size_t>> left;
  for (std::size_t side = 0; side < left.size(); ++side) {
    left[side].resize(sides[side].size());
    std::iota(left[side].begin(), left[side].end(), 0);
  }
  const auto pair_by = [&](KernelKey (*key_of)(const KernelIdentity&)) {
    std::multimap<KernelKey, std::size_t> unpaired;
    for (const std::size_t index : std::exchange(left[0], {})) unpaired.emplace(key_of(sides[0][index]), index);
    for (const std::size_t index : std::exchange(left[1], {})) {
      const KernelIdentity& after = sides[1][index];
      const auto [first, end] = unpaired.equal_range(key_of(after));
      if (first == end) {
        left[1].push_back(index);
        continue;
      }
      const KernelIdentity& before = sides[0][first->second];
      found.kernels.push_back({.name = after.name,
                               .old_name = before.name == after.name ? "" : before.name,
                               .indices = {first->second, index},
                               .changed = before.digest != after.digest});
      unpaired.erase(first);
    }
    for (const auto& [key, index] : unpaired) left[0].push_back(index);
    std::ranges::sort(left[0]);
  };
  // Kernels in the anonymous namespaces of two files can have one name.
  pair_by([](const KernelIdentity& kernel) { return KernelKey(kernel.name, kernel.digest); });
  pair_by([](const KernelIdentity& kernel) { return KernelKey(kernel.name, 0); });
  pair_by([](const KernelIdentity& kernel) { return KernelKey(without_parameters(kernel.name), 0); });
  pair_by([](const KernelIdentity& kernel) { return KernelKey("", kernel.digest); });
  for (const std::size_t index : left[0]) found.removed_kernels.push_back(sides[0][index].name);
  for (const std::size_t index : left[1]) found.new_kernels.push_back(sides[1][index].name);
  return found;
}

}  // namespace smsp
