#include "study/commands/gate/loop_work.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "sass/analysis/loop_body.hpp"
#include "sass/isa/effects.hpp"
#include "study/metrics/operations.hpp"
#include "support/ratio.hpp"
#include "timing/lowering/sample_accesses.hpp"

namespace smsp {
namespace {

/// Sizes that most unrollings divide. A loop with a stride of the whole grid needs the larger ones to go round at all.
constexpr std::array<std::uint32_t, 3> kSizesToTry = {1920, 1920 << 7, 1920 << 14};
/// With fewer, what is left over for a second loop would be too large a part.
constexpr std::uint64_t kEnoughTrips = 16;
constexpr double kAboutAsMuch = 1.25;

struct IterationWork {
  const Program& kernel;
  std::uint64_t head = 0;
  double tensor = 0;
  double arithmetic = 0;
  double global_bytes = 0;
};

IterationWork work_of_main_loop(const Program& kernel, const Arch& arch) {
  const Program loop = cut_loop(kernel).program;
  IterationWork work{kernel, loop.instructions.front().address};
  for (const Instruction& instruction : loop.instructions) {
    if (const std::optional<Operations> operations = operations_of(instruction, arch)) {
      (operations->kind == "tensor" ? work.tensor : work.arithmetic) += operations->count;
    }
    if (instruction.traits().space == AddressSpace::global) work.global_bytes += access_bytes(instruction);
  }
  return work;
}

/// Whether the loop's arithmetic has grown by about that factor, or where it has none, its global accesses.
bool grows_by(double factor, const IterationWork& old_loop, const IterationWork& new_loop) {
  const double growth = old_loop.arithmetic > 0 ? new_loop.arithmetic / old_loop.arithmetic
                                                : ratio(new_loop.global_bytes, old_loop.global_bytes);
  return growth > 0 && std::max(growth / factor, factor / growth) <= kAboutAsMuch;
}

/// A thread that stores more has either a larger part of the job or more to do for the same part. In the first case its
/// loop has grown to match.
std::optional<double> work_by_running(const IterationWork& old_loop, const IterationWork& new_loop, const Arch& arch) {
  std::optional<double> found;
  for (const std::uint32_t size : kSizesToTry) {
    const std::optional<WarpSample> before = sample_warps(old_loop.kernel, old_loop.head, size, arch);
    const std::optional<WarpSample> after = sample_warps(new_loop.kernel, new_loop.head, size, arch);
    if (!before || !after) break;
    if (before->executions == 0 || after->executions == 0) continue;
    const double by_trips = ratio(before->executions, after->executions);
    const double by_results = by_trips * ratio(after->stored_bytes, before->stored_bytes);
    found = by_results > 0 && grows_by(by_results, old_loop, new_loop) ? by_results : by_trips;
    if (std::min(before->executions, after->executions) >= kEnoughTrips) break;
  }
  return found;
}

}  // namespace

double work_per_iteration(const Program& before, const Program& after, const Arch& arch) {
  const IterationWork old_loop = work_of_main_loop(before, arch);
  const IterationWork new_loop = work_of_main_loop(after, arch);
  if (old_loop.tensor > 0 && new_loop.tensor > 0) return new_loop.tensor / old_loop.tensor;
  if (const std::optional<double> found = work_by_running(old_loop, new_loop, arch)) return *found;
  const double by_bytes = ratio(new_loop.global_bytes, old_loop.global_bytes);
  return by_bytes > 0 && grows_by(by_bytes, old_loop, new_loop) ? by_bytes : 1;
}

}  // namespace smsp
