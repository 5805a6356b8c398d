#include "study/commands/gate/each_kernel.hpp"

#include <algorithm>
#include <utility>

#include "study/commands/gate/builds.hpp"
#include "study/commands/gate/captures.hpp"

namespace smsp {

BuildComparison compare_each_kernel(const CompareQuery& query, const Progress& progress) {
  const KernelQuery& before = query.before.kernels.front();
  const KernelQuery& after = query.after.kernels.front();
  if (before.launch || after.launch || before.describes_data() || after.describes_data()) {
    throw InputError("--launch, --trips, --taken and --access are about one kernel; leave out --each-kernel");
  }
  if (names_capture(before) != names_capture(after)) {
    throw InputError("--each-kernel takes two builds or two captures, and not one of each");
  }
  BuildComparison found = names_capture(before) ? compare_captured_kernels(query) : compare_builds(query, progress);
  found.max_slowdown = query.max_slowdown;
  std::ranges::stable_sort(found.kernels, {},
                           [](const KernelChange& kernel) { return std::pair(!kernel.changed, kernel.speedup); });
  return found;
}

}  // namespace smsp
