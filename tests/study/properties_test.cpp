// What must hold for every program on every architecture, tried on seeded random ones.
#include "catch.hpp"
#include "sass/analysis/bounds.hpp"
#include "sass/input/trace.hpp"
#include "smsp/simulate.hpp"
#include "study/metrics/figures.hpp"
#include "study/random_case.hpp"
#include "study/scenario/runs.hpp"

using namespace smsp;

namespace {

constexpr int kSeeds = 60;
// The work that a pipe's queues, and the register ports, can still hold when the last warp ends.
constexpr Cycle kLongestBacklog = 800;
constexpr Cycle kLongestPortBacklog = 8;

}  // namespace

TEST_CASE("Stall reasons add up to the warp-cycles, in all and over the instructions", "[properties]") {
  const int seed = GENERATE(range(0, kSeeds));
  Request request = RandomCase(seed).request(1 + seed % 3);
  INFO(describe_case(request));
  const Scenario scenario = scenario_of(request);
  const Counts counts = run_together(scenario.arch, scenario.subjects, scenario.options).counts;
  CHECK(total_of(ranked_stalls(counts.stalls)) == counts.warp_cycles);

  request.listing = true;
  const Result result = simulate(request);
  std::uint64_t executions = 0;
  std::uint64_t warp_cycles = 0;
  for (const KernelResult& kernel : result.kernels) {
    for (const InstructionResult& line : kernel.listing) {
      executions += line.executions;
      warp_cycles += total_of(line.stalls);
    }
  }
  CHECK(executions == result.instructions);
  CHECK(warp_cycles == total_of(result.stalls));
}

TEST_CASE("No issue slot or pipe takes more than it can", "[properties]") {
  const int seed = GENERATE(range(0, kSeeds));
  Request request = RandomCase(1000 + seed).request(1 + seed % 3);
  INFO(describe_case(request));
  Scenario scenario = scenario_of(request);
  for (Subject& subject : scenario.subjects) std::get<Script>(subject.kernel.run).iterations *= 4;
  const Arch& arch = scenario.arch;
  const Counts counts = run_together(arch, scenario.subjects, scenario.options).counts;
  for (std::size_t index = 0; index < arch.pipes.size(); ++index) {
    const Pipe& pipe = arch.pipes[index];
    INFO(pipe.name);
    const auto busy = static_cast<Cycle>(counts.pipes[index].busy_cycles) * pipe.shared_by / arch.sub_partitions;
    CHECK(busy <= counts.cycles + kLongestBacklog);
  }
  request.timeline = Window{0, 1000};
  const Result result = simulate(request);
  CHECK(result.issue_active <= 1);
  for (const auto& tracks : result.timeline.value().sub_partitions) {
    const auto& issues = tracks.units.front().busy;
    CHECK(*std::max_element(issues.begin(), issues.end()) <= arch.issue_width);
  }
}

TEST_CASE("No run beats the analytic bounds, that of the register ports among them", "[properties]") {
  const int seed = GENERATE(range(0, kSeeds));
  const Request request = RandomCase(2000 + seed).request(1);
  INFO(describe_case(request));
  const Scenario scenario = scenario_of(request);
  const Kernel& kernel = scenario.subjects[0].kernel;
  const auto& script = std::get<Script>(kernel.run);
  const Bounds bounds = bounds_of(kernel.program, script, scenario.arch);
  const Cycle cycles = run_together(scenario.arch, scenario.subjects, scenario.options).counts.cycles;
  REQUIRE_FALSE(bounds.bounds.empty());
  for (const Bound& bound : bounds.bounds) {
    INFO(bound.resource);
    const Cycle backlog = bound.resource == "register_ports" ? kLongestPortBacklog : 0;
    CHECK(cycles + backlog >=
          bound.cycles * (static_cast<double>(script.iterations) - std::max(bounds.cycle_iterations, 1)));
  }
}

TEST_CASE("A program printed as a trace reads back the same, and runs the same", "[properties]") {
  const int seed = GENERATE(range(0, kSeeds));
  Request request = RandomCase(4000 + seed).request(1 + seed % 3);
  INFO(describe_case(request));
  const auto print_and_run = [&] {
    const Scenario scenario = scenario_of(request);
    Workload workload;
    for (const Subject& subject : scenario.subjects) workload.push_back(subject.kernel);
    return std::pair(print_trace(workload), run_together(scenario.arch, scenario.subjects, scenario.options).counts);
  };
  const auto first = print_and_run();
  request.kernels[0].text = first.first;
  const auto second = print_and_run();
  CHECK(second.first == first.first);
  CHECK(second.second == first.second);
}
