#include "timing/chip/timed_waits.hpp"

#include <algorithm>

#include "exec/launch/alike_blocks.hpp"

namespace smsp::grid {

void find_timed_waits(const PreparedLaunch& launch, std::span<ClusterRecord* const> records) {
  const exec::Plan& survey = launch.survey_plan();
  if (!survey.polls || std::ranges::none_of(survey.program.instructions, exec::reads_timer)) return;
  const exec::Plan plan = launch.plan_for(exec::Extent::timers);
  // With timers that go on, the branches that poll nothing else are no longer guesses.
  std::set<std::uint32_t> branches;
  for (const exec::StepEnd& stop : survey.stops) {
    if (stop.polls && !plan.stop_at(stop.instruction).polls) branches.insert(stop.instruction);
  }
  if (branches.empty()) return;

  const bool are_alike = exec::AlikeBlocks(plan).in_whole_grid();
  exec::Execution execution(plan);
  exec::TicketCounters counters;
  for (ClusterRecord* record : records) {
    record->meetings.timed_polls.insert(branches.begin(), branches.end());
    if (are_alike && record != records.front()) {
      record->timed_wait = records.front()->timed_wait;
      continue;
    }
    exec::Walk walk(execution, record->index, exec::Tickets(counters, record->tickets), {});
    walk.proceed(kMostStepsOfCluster);
    for (const exec::Walk::BlockWork& block : walk.blocks()) record->timed_wait.extend_to(block.timed_wait);
  }
}

}  // namespace smsp::grid
