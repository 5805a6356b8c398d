#include <numeric>

#include "timing/sm/bench.hpp"

namespace smsp::bench {
namespace {

Cycles starts(const std::string& code, std::uint64_t blocks, BlockFootprint block, int busy_sms = 1) {
  const Bench bench(code, {{"fetch.l1.latency", "0"}, {"fetch.l1.line_tenths", "0"}}, [&](Job& job) {
    job.launched = true;
    job.blocks = blocks;
    job.block = block;
    job.surroundings.busy_sms = busy_sms;
  });
  return bench.starts;
}

TEST_CASE("A launch starts its first warp after 44 cycles, and one every two from then on") {
  CHECK(starts("S10 NOP", 3, {.warps = 4}) == Cycles{44, 52, 60});
}

TEST_CASE("The chip hands out blocks to its busy SMs in turn") {
  CHECK(starts("S10 NOP", 2, {.warps = 4}, 100) == Cycles{44, 44 + 120});
}

TEST_CASE("A block that does not fit starts 270 cycles after another has ended") {
  const Cycle first_ends = 44 + 3 * 2 + 10;
  CHECK(starts("S10 NOP", 2, {.warps = 4, .shared_bytes = 233472 / 2}).back() == 52);
  CHECK(starts("S10 NOP", 2, {.warps = 4, .shared_bytes = 233472 / 2 + 1}).back() == first_ends + 270);
  CHECK(starts("S10 NOP", 2, {.warps = 4, .registers_per_warp = 8192}).back() == 52);
  CHECK(starts("S10 NOP", 2, {.warps = 4, .registers_per_warp = 8193}).back() == first_ends + 270);
}

TEST_CASE("A block keeps the room of all its warps until the last has ended") {
  const Cycle first_ends = 44 + 2 * 2 + 10;
  CHECK(starts("S10 NOP", 2, {.warps = 3, .registers_per_warp = 8193}).back() == first_ends + 270);
}

/// The first warp of each block that comes to the first sub-partition.
std::vector<int> first_on_first_sub_partition(int warps) {
  const Bench bench("S10 NOP", {}, [&](Job& job) {
    job.launched = true;
    job.blocks = 5;
    job.block = {.warps = warps};
  });
  std::vector<int> first(5, -1);
  for (const IssueEvent& event : bench.events) {
    if (first[event.warp.block] < 0) first[event.warp.block] = event.warp.warp;
  }
  return first;
}

TEST_CASE("Sub-partitions take warps in turn, and one is left out after a block of whole rounds") {
  CHECK(first_on_first_sub_partition(2) == std::vector{0, -1, 0, -1, 0});
  CHECK(first_on_first_sub_partition(3) == std::vector{0, 1, 2, -1, 0});
  CHECK(first_on_first_sub_partition(4) == std::vector{0, 3, 2, 1, 0});
  CHECK(first_on_first_sub_partition(8) == std::vector{0, 3, 2, 1, 0});
}

TEST_CASE("A launch misses once on each line of constants") {
  const std::string code = "S1 ULDC UR4, c[0x0][0x210]; S1 ULDC UR5, c[0x0][0x23c]; S1 ULDC UR6, c[0x0][0x240]";
  CHECK(Bench(code).under(Stall::imc_miss) == 0);
  CHECK(Bench(code, {}, [](Job& job) { job.launched = true; }).under(Stall::imc_miss) == 2 * 115);
}

TEST_CASE("Each kernel has its own end, and every warp-cycle one reason") {
  const Counts counts = Bench(".kernel a; S4 NOP; .kernel b; .warps 2; S9 NOP; S3 NOP").counts;
  CHECK(counts.jobs[0].cycles == 4);
  CHECK(counts.jobs[1].cycles == 14);
  CHECK(counts.instructions == 4 * (1 + 2 * 2));
  CHECK(counts.warp_cycles == 4 * (4 + 13 + 14));
  CHECK(std::accumulate(counts.stalls.begin(), counts.stalls.end(), std::uint64_t{0}) == counts.warp_cycles);
}

TEST_CASE("Only a kernel with matrix products lowers the clock") {
  const Counts counts = Bench(".kernel a; S1 HMMA.16816.F32 R0, R4, R8, R0; .kernel b; S1 DFMA R0, R2, R4, R0").counts;
  CHECK(counts.jobs[0].clock_share == Approx(1805.0 / 1980));
  CHECK(counts.jobs[1].clock_share == 1);
}

TEST_CASE(
    "A steady state is skipped with no change to any count, and only what is simulated counts against the limit") {
  const std::string code =
      ".warps 3; .repeat 3000; S1 FFMA R0, R2, R4, R0; Y3 IMAD.WIDE R6, R1, R3, R6;"
      "[B------:R-:W0:-:S02] MUFU.EX2 R9, R0; [B0-----:R-:W-:-:S05] @P0 BRA; .end";
  CHECK(Bench(code, {}, {}, {.instruction_limit = 50'000}).counts == Bench(code).counts);
  CHECK_THROWS_AS(Bench(code, {}, {}, {.fast_forward = false, .instruction_limit = 50'000}), RunStopped);
}

TEST_CASE("A lone warp's steady state is skipped before the scheduler's tally has come round") {
  const std::string code = ".subpartitions 1; .repeat 3000;" + times(6, "S4 FFMA R0, R2, R4, R0") + "S5 @P0 BRA; .end";
  CHECK(Bench(code, {}, {}, {.instruction_limit = 100}).counts == Bench(code).counts);
}

TEST_CASE("The steady state of an outer loop is skipped too") {
  const auto nest = [](std::uint64_t turns, RunOptions options) {
    const std::string code = ".warps 2; .repeat {}; .repeat 200; S1 FFMA R0, R2, R4, R0; .end; Y7 NOP; .end";
    return Bench(fmt::format(fmt::runtime(code), turns), {}, {}, options).counts;
  };
  CHECK(nest(200, {}) == nest(200, {.fast_forward = false}));
  CHECK(nest(1'000'000'000, {.instruction_limit = 1'000'000}).instructions == 8 * 201 * 1'000'000'000ULL);
}

TEST_CASE("A phase shifts the starts of warps, the same way each time") {
  const auto first = [](std::uint64_t phase) {
    return Bench(".warps 4; S1 NOP", {}, {}, {.fast_forward = false, .phase = phase}).issues();
  };
  CHECK(first(0) == Cycles{0});
  CHECK(first(1) == first(1));
  CHECK(first(1) != first(2));
}

}  // namespace
}  // namespace smsp::bench
