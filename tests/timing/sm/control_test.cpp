#include "timing/sm/bench.hpp"

namespace smsp::bench {
namespace {

TEST_CASE("A stall count is the distance to the warp's next issue") {
  CHECK(issues("S1 NOP; S4 NOP; S11 NOP; Y15 NOP; S1 NOP") == Cycles{0, 1, 5, 16, 31});
  CHECK(Bench("S4 NOP; S1 NOP").under(Stall::wait) == 3);
}

TEST_CASE("A yield costs a lone warp one cycle, unless its stall count covers that") {
  CHECK(issues("Y1 NOP; Y2 NOP; Y3 NOP; S1 NOP") == Cycles{0, 2, 4, 7});
}

TEST_CASE("A stall count of zero with a yield drains the pipeline") { CHECK(last_issue("Y0 NOP; S1 NOP") == 35); }

TEST_CASE("A wait mask holds an instruction until its own counters are zero") {
  const std::string load = "[B------:R1:W0:-:S02] MUFU.EX2 R0, R1;";
  CHECK(last_issue(load + "[B0-----:R-:W-:-:S01] NOP") == 17);
  CHECK(last_issue(load + "[B-1----:R-:W-:-:S01] NOP") == 14);
  CHECK(last_issue(load + "[B--2345:R-:W-:-:S01] NOP") == 2);
  CHECK(Bench(load + "[B0-----:R-:W-:-:S01] NOP").under(Stall::short_scoreboard) == 15);
}

TEST_CASE("A counter counts every instruction that raised it") {
  const std::string load = "[B------:R-:W0:-:S02] MUFU.EX2 R0, RZ;";
  CHECK(last_issue(times(2, load) + "[B0-----:R-:W-:-:S01] NOP") == 8 + 17);
}

TEST_CASE("DEPBAR issues at once, and holds the next instruction until few enough are left") {
  const std::string loads = times(2, "[B------:R-:W0:-:S02] MUFU.EX2 R0, RZ");
  CHECK(issues(loads + "S1 DEPBAR.LE SB0, 0x2; S1 NOP") == Cycles{0, 2, 4, 5});
  CHECK(issues(loads + "S1 DEPBAR.LE SB0, 0x1; S1 NOP") == Cycles{0, 2, 4, 17});
  CHECK(issues(loads + "S1 DEPBAR.LE SB0, 0x0; S1 NOP") == Cycles{0, 2, 4, 25});
  CHECK(last_issue(loads + "S1 DEPBAR.LE SB1, 0x0, {0}; S1 NOP") == 25);
}

TEST_CASE("A wait for global memory is a long scoreboard, and one for shared memory a short one") {
  const auto waits = [](const std::string& load) {
    const Bench bench("[B------:R-:W0:-:S02] " + load + "; [B0-----:R-:W-:-:S01] NOP");
    return std::pair(bench.under(Stall::short_scoreboard) > 0, bench.under(Stall::long_scoreboard) > 0);
  };
  CHECK(waits("LDS R0, [R2]") == std::pair(true, false));
  CHECK(waits("LDG.E R0, [R2.64]") == std::pair(false, true));
}

TEST_CASE("A warp that has ended drains until its results are back") {
  const Bench bench("[B------:R-:W0:-:S02] MUFU.EX2 R0, R1");
  CHECK(bench.counts.cycles == 17);
  CHECK(bench.under(Stall::drain) == 15);
}

TEST_CASE("NANOSLEEP issues twice, and sleeps until the timer's next tick") {
  const Bench bench(".subpartitions 1;" + times(2, "S8 NANOSLEEP 0x1") + "S1 NOP");
  CHECK(bench.issues() == Cycles{0, 10, 64, 74, 128});
  CHECK(bench.counts.instructions == 3);
  CHECK(bench.counts.issued == 5);
}

TEST_CASE("The tick of a sleep is the power of two that holds its time") {
  CHECK(last_issue("S8 NANOSLEEP 0x20; S1 NOP") == 64);
  CHECK(last_issue("S8 NANOSLEEP 0x21; S1 NOP") == 128);
  CHECK(last_issue("S8 NANOSLEEP 0x3e8; S1 NOP") == 2048);
}

TEST_CASE("The sub-partitions share one unit for NANOSLEEP, at four cycles each") {
  const auto cycles = [](int warps) {
    return Bench(fmt::format(".warps {}; .repeat 100; S8 NANOSLEEP 0x1; .end; S1 NOP", warps)).counts.cycles / 100;
  };
  CHECK(cycles(2) == 64);
  CHECK(cycles(8) == 128);
  CHECK(cycles(16) == 256);
}

}  // namespace
}  // namespace smsp::bench
