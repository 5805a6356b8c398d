#include "study/scenario/launches.hpp"

#include <fmt/core.h>

#include "study/scenario/scenario.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

std::string describe_executed_blocks(const grid::Grid& grid) {
  const grid::Survey& survey = grid.survey;
  const auto blocks = [&](std::uint64_t clusters) { return clusters * grid.launch->shape().cluster.size(); };
  const std::string all = counted(blocks(survey.clusters), "block");
  std::uint64_t with_touches = 0;
  for (const grid::Stretch& stretch : survey.stretches) with_touches += stretch.with_touches.size();
  const bool left_out_blocks = with_touches < survey.clusters;
  std::string text =
      left_out_blocks ? fmt::format("{} of its {}", grouped(blocks(with_touches)), all) : "all of its " + all;
  if (!survey.sweeps.empty()) text += ", which the others repeat further on in the arrays";
  if (survey.depth < 1) text += fmt::format(" for the first {} of their instructions", percent(survey.depth));
  if (left_out_blocks || survey.depth < 1) {
    text += fmt::format(", and a sample of {} to their end; {}", grouped(blocks(survey.samples.size())),
                        survey.is_counted ? "counted the work of all" : "the others count as the nearest of those");
  }
  return text;
}

}  // namespace

std::shared_ptr<const grid::Grid> execute_grid(std::shared_ptr<const CompiledKernel> kernel, const Launch& launch,
                                               const Arch& arch, bool every_block) {
  const ActivityTimer timer(Activity::executing_grid);
  const Stopwatch stopwatch;
  auto grid = std::make_shared<const grid::Grid>(std::move(kernel), launch, arch, every_block);
  if (is_logging()) {
    log_line(fmt::format("{}: executed {}, in {:.3f} s", display_name(grid->launch->kernel().program),
                         describe_executed_blocks(*grid), stopwatch.seconds()));
  }
  return grid;
}

grid::Conditions conditions_alone(const grid::Grid& grid, const Arch& arch, bool cold) {
  const ActivityTimer timer(Activity::l2);
  log_line(fmt::format("simulating L2 for one line in {}", grid::kLineSampling));
  grid::L2Cache l2(arch);
  if (!cold) pass_through_l2(grid.requests, l2);
  return next_conditions(grid, cold ? nullptr : &grid, cold, l2, arch);
}

}  // namespace smsp
