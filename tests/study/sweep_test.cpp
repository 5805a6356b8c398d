#include "study/commands/sweep.hpp"

#include "catch.hpp"
#include "study/commands/compare.hpp"
#include "study/metrics/figures.hpp"
#include "study/options/request.hpp"
#include "study/requests.hpp"
#include "support/error.hpp"

using namespace smsp;

TEST_CASE("The add chain fills half the ALU with one warp, and all of it from two on") {
  const Sweep found = sweep(sweep_query_of({add_chain(1), {1, 2, 3, 4, 5, 6, 7, 8}}));
  REQUIRE(found.points.size() == 8);
  for (const auto& [values, result] : found.points) {
    const double expected = values.back() == "1" ? 0.5 : 1;
    // The last warp to end runs alone for a while.
    CHECK(busiest_pipe(result)->utilization == Approx(expected).epsilon(0.015));
    CHECK(result.issue_active == Approx(expected / 2).epsilon(0.015));
  }
  CHECK(found.curves[0].flat_from == 1);
}

TEST_CASE("A curve that still rises has no flat part") {
  CHECK_FALSE(sweep(sweep_query_of({request_for_file("traces/memory_latency.trace"), {1, 2, 3}})).curves[0].flat_from);
}

TEST_CASE("A curve peaks where it first reaches its height") {
  const Sweep found = sweep(sweep_query_of({request_for_file("traces/fp64_fma_ilp3.trace"), {1, 2, 8, 9}}));
  CHECK(found.curves[0].verdict.starts_with("IPC peaks at 3.20 with 2 warps"));
}

TEST_CASE("The same launch on two GPUs differs most by their clocks") {
  Request request = row_sums("examples/row_sums_padded.sass");
  request.kernels.front().grid = {108};
  request.findings = false;
  CompareQuery query{query_of(request), query_of(request)};
  query.before.arch = "a100";
  CHECK(compare(query).verdict == "What changed most: the clock (1,980 MHz against 1,410).");
}

TEST_CASE("Settings cross with warps, in order, and progress counts every point") {
  Request request = add_chain(1);
  request.settings = {"pipes.alu.lanes=16,32"};
  std::vector<std::size_t> counts;
  const Sweep found =
      sweep(sweep_query_of({request, {1, 4}}), [&](std::size_t done, std::size_t) { counts.push_back(done); });
  CHECK(counts == std::vector<std::size_t>{1, 2, 3, 4});
  CHECK(found.points[2].values == std::vector<std::string>{"32", "1"});
  CHECK(found.points[1].result.ipc == Approx(2).epsilon(0.01));
  CHECK(found.points[3].result.ipc == Approx(3).epsilon(0.01));  // one add in three has a bank conflict
  CHECK(found.curves[1].name == "pipes.alu.lanes=32");
}

TEST_CASE("When one point of a sweep needs new control codes, all points get them") {
  Request request = request_for_text(".iterations 100\n[B------:R-:W-:-:S09] FFMA R0, R0, R1, R1");
  request.settings = {"classes.fp32.latency=4,6"};
  const Sweep found = sweep(sweep_query_of({request}));
  CHECK(steady_cycles(found.points[0].result) == 4);
  CHECK(steady_cycles(found.points[1].result) == 6);
}

TEST_CASE("A sweep of nothing, or of too much, is refused") {
  Request request = add_chain(1);
  CHECK_THROWS_AS(sweep(sweep_query_of({request})), InputError);
  request.settings = {"sms=1..200", "clock_mhz=1..200"};
  CHECK_THROWS_AS(sweep(sweep_query_of({request})), InputError);
}

TEST_CASE("A comparison finds the speed-up of padding a tile") {
  const Comparison found = compare({query_of(row_sums()), query_of(row_sums("examples/row_sums_padded.sass"))});
  CHECK_FALSE(found.per_iteration);
  CHECK(found.speedup > 4);
  CHECK(found.stalls[0].after < found.stalls[0].before / 4);
  CHECK(found.before.shared_wavefronts > 20 * found.after.shared_wavefronts);
}

TEST_CASE("Loops are compared per iteration") {
  const Comparison found = compare({query_of(request_for_file("traces/add_chain.trace")),
                                    query_of(request_for_file("traces/memory_latency.trace"))});
  CHECK(found.cycles.before == 12);
  CHECK(found.opcodes[0].name == "FFMA");
  CHECK(found.opcodes[0].before == 0);
  CHECK(found.opcodes[0].after == 8 * 4);
}
