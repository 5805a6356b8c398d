#include "study/metrics/guess_causes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "study/scenario/parameter_names.hpp"

namespace smsp {
namespace {

const device::Origins& origins_at(const std::map<int, device::Origins>& by_instruction, std::uint32_t instruction) {
  static const device::Origins none;
  const auto found = by_instruction.find(static_cast<int>(instruction));
  return found == by_instruction.end() ? none : found->second;
}

}  // namespace

GuessCauses::GuessCauses(const PreparedLaunch& launch, device::Reach reach)
    : plan_(launch.timing_plan()), reach_(std::move(reach)), names_(parameter_names_of(launch.kernel().program)) {}

void GuessCauses::complete(Guess& guess, const exec::Assumption& assumption) const {
  guess.unbounded = is_unbounded(assumption);
  const std::optional<std::size_t> index = guess.parameter_index = parameter_behind(assumption);
  if (index) guess.parameter = *index < names_.size() ? names_[*index] : fmt::format("parameter {}", *index + 1);
}

/// The first that points to a buffer whose content is not known. A size or a stride also goes into an address, but
/// points nowhere.
std::optional<std::size_t> GuessCauses::parameter_behind(const exec::Assumption& assumption) const {
  // What a loop polls is written while the kernel runs.
  if (assumption.what == exec::Assumed::polled_once) return std::nullopt;
  const bool is_own_data = assumption.what == exec::Assumed::ticket;
  std::optional<std::size_t> first;
  for (const device::Origin origin :
       origins_at(is_own_data ? reach_.addresses : reach_.decided_by, assumption.instruction)) {
    const device::Root& root = reach_.roots[origin.root];
    if (root.kind != device::Root::Kind::word || root.bank != 0 || root.offset % device::kPointerBytes != 0) continue;
    const std::int64_t offset = plan_.kernel.layout.parameters + root.offset;
    const auto word_at = [&](std::int64_t at) { return std::uint64_t{plan_.constants.word(0, at).apply(0)}; };
    const Buffer* buffer = plan_.buffers.around(word_at(offset) | word_at(offset + device::kWordBytes) << 32);
    const std::optional<std::size_t> index = plan_.constants.parameter_at(offset);
    if (buffer != nullptr && buffer->content == nullptr && index && (!first || *index < *first)) first = index;
  }
  return first;
}

bool GuessCauses::is_unbounded(const exec::Assumption& assumption) const {
  switch (assumption.what) {
    case exec::Assumed::trips:
    case exec::Assumed::search_ends:
    case exec::Assumed::frees_loop:
    case exec::Assumed::polled_once: return true;
    case exec::Assumed::taken: return skips_loop_on_same_data(assumption.instruction);
    default: return false;
  }
}

/// The test before a loop's first iteration guesses its trip count too: as none.
bool GuessCauses::skips_loop_on_same_data(std::uint32_t branch) const {
  const exec::StepEnd& stop = plan_.stop_at(branch);
  if (stop.fork.shorter || stop.fork.forced) return false;
  const device::Origins& data = origins_at(reach_.decided_by, branch);
  const std::size_t end = std::min<std::size_t>(stop.effect.target, plan_.starts.size());
  for (std::uint32_t skipped = branch + 1; skipped < end; ++skipped) {
    const exec::Fork& fork = plan_.kernel.graph.forks[skipped];
    if (fork.loop < 0 || plan_.kernel.graph.loops[fork.loop].exits > 1) continue;
    const device::Origins& of_loop = origins_at(reach_.decided_by, skipped);
    if (std::ranges::find_first_of(data, of_loop) != data.end()) return true;
  }
  return false;
}

}  // namespace smsp
