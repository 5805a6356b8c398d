#include "timing/sm/bench.hpp"

namespace smsp::bench {
namespace {

const std::string kThreeEven = "S1 FFMA RZ, R0, R2, R4;";

TEST_CASE("A bank gives one register a cycle, in a window of three") {
  CHECK(delay(kThreeEven) == 0);
  CHECK(delay(times(2, kThreeEven)) == 2);
  CHECK(delay("S2 FFMA RZ, R0, R2, R4;" + kThreeEven) == 1);
  CHECK(delay("S3 FFMA RZ, R0, R2, R4;" + kThreeEven) == 0);
  CHECK(delay(kThreeEven + "S1 FFMA RZ, R1, R3, R5") == 0);
}

TEST_CASE("More ports or more banks remove the conflict") {
  CHECK(delay(times(2, kThreeEven), {{"registers.read_ports", "3"}}) == 0);
  CHECK(delay(times(2, "S1 FMUL RZ, R0, R2"), {{"registers.banks", "4"}}) == 0);
}

TEST_CASE("A delay freezes the sub-partition five cycles after the issue that caused it") {
  const std::string code = times(2, kThreeEven) + times(6, "S1 NOP");
  CHECK(issues(code) == Cycles{0, 1, 2, 3, 4, 5, 8, 9});
  CHECK(Bench(code).under(Stall::dispatch_stall) == 2);
}

TEST_CASE("A freeze stops every warp's stall count") {
  const std::string sleeper = ".kernel a; S10 NOP; S1 NOP; .kernel b;";
  CHECK(Bench(sleeper + kThreeEven).issues() == Cycles{0, 10});
  CHECK(Bench(sleeper + times(2, kThreeEven)).issues() == Cycles{0, 12});
}

TEST_CASE("A freeze in the next cycle pays for a yield") {
  CHECK(last_issue(times(2, kThreeEven) + "S1 NOP; S1 NOP; S1 NOP; Y1 NOP; S1 NOP") == 8);
  CHECK(last_issue(times(2, kThreeEven) + "S1 NOP; S1 NOP; Y1 NOP; S1 NOP; S1 NOP") == 9);
}

TEST_CASE("An operand waits for the latch of its bank and slot") {
  CHECK(delay("S1 FFMA RZ, R0, R2, RZ; S1 FFMA RZ, R4, R6, RZ") == 1);
  CHECK(delay("S1 FFMA RZ, R0, R2, RZ; S1 FFMA RZ, R4, RZ, R6") == 0);
}

TEST_CASE("A register that is named twice is read once, when both its latches are free") {
  CHECK(delay(times(8, "S1 FFMA RZ, R0, R0, R0")) == 0);
  CHECK(delay("S1 FFMA RZ, R4, R3, R2; S1 FFMA RZ, R4, R0, R0") == 1);
}

TEST_CASE("A reuse flag saves the next read of that register in that slot") {
  CHECK(delay("S1 FFMA RZ, R0.reuse, R2.reuse, R4;" + kThreeEven) == 0);
  CHECK(delay("S1 FFMA RZ, R0.reuse, R2, R4;" + kThreeEven) == 1);
  CHECK(delay("S1 FFMA RZ, R2.reuse, R0.reuse, R4;" + kThreeEven) == 2);
}

TEST_CASE("Only another read of its bank and slot ends a reuse entry, and FP64 has its own") {
  const auto hits = [](const std::string& between) {
    return Bench("S4 FMUL RZ, R0.reuse, RZ; S4 " + between + "; S1 FMUL RZ, R0, RZ").sum(&IssueEvent::reuse_hits);
  };
  CHECK(hits("FMUL RZ, R2, RZ") == 0);
  CHECK(hits("FMUL RZ, R1, RZ") == 1);
  CHECK(hits("FMUL RZ, RZ, R2") == 1);
  CHECK(hits("DMUL RZ, R2, RZ") == 1);
}

TEST_CASE("One warp cannot hit on another's entry") {
  CHECK(Bench(".warps 2; S1 FMUL RZ, R0.reuse, RZ").sum(&IssueEvent::reuse_hits) == 0);
}

TEST_CASE("An FP64 result meets that of an instruction two cycles behind it, whatever their banks") {
  const auto behind = [](int gap, const std::string& result) {
    return delay(fmt::format("S{} DFMA R0, RZ, RZ, RZ; S1 FFMA {}, RZ, RZ, RZ", gap, result));
  };
  CHECK(behind(1, "R8") == 0);
  CHECK(behind(2, "R8") == 1);
  CHECK(behind(2, "R9") == 1);
  CHECK(behind(2, "RZ") == 0);
  CHECK(behind(3, "R8") == 0);
}

TEST_CASE("A result that is not yet in its bank can be read only in the window's last cycle") {
  const auto aged = [](const std::string& producer, int age) {
    return delay(
        fmt::format("S{} {} R8, RZ, RZ, RZ; S1 FFMA RZ, R0, R2, RZ; S1 FFMA RZ, R6, RZ, R8", age - 1, producer));
  };
  CHECK(aged("FFMA", 6) == 1);
  CHECK(aged("FFMA", 7) == 0);
  CHECK(aged("DFMA", 8) == 1);
  CHECK(aged("DFMA", 9) == 0);
}

TEST_CASE("Each bank takes one result from the bypass, and an older one waits for its write") {
  const auto older = [](int age, const std::string& name) {
    return delay(
        fmt::format("S{} FFMA {}, RZ, RZ, RZ; S4 FFMA R0, RZ, RZ, RZ; S1 FMUL RZ, R0, {}", age - 4, name, name));
  };
  CHECK(older(5, "R2") == 3);
  CHECK(older(6, "R2") == 2);
  CHECK(older(7, "R2") == 0);
  CHECK(older(5, "R3") == 0);
}

TEST_CASE("A wide product is dispatched twice, and only its addend can come from the bypass") {
  CHECK(delay("S1 IMAD.WIDE R0, RZ, RZ, RZ") == 2);
  CHECK(delay("S1 IMAD.HI R0, RZ, RZ, RZ") == 2);
  CHECK(delay("S4 FFMA R2, RZ, RZ, RZ; S1 IMAD.WIDE R0, RZ, RZ, R2") == 2);
  CHECK(delay("S4 FFMA R2, RZ, RZ, RZ; S1 IMAD.WIDE R0, R2, RZ, RZ") == 5);
  CHECK(delay("S6 FFMA R2, RZ, RZ, RZ; S1 IMAD.WIDE R0, R2, RZ, RZ") == 3);
  CHECK(delay("S7 FFMA R2, RZ, RZ, RZ; S1 IMAD.WIDE R0, R2, RZ, RZ") == 2);
}

TEST_CASE("HMMA reads in fixed cycles, with one left free between its factors") {
  const auto behind = [](const std::string& other) {
    std::string delays;
    for (int gap = 1; gap <= 9; ++gap) {
      delays += std::to_string(delay(fmt::format("S{} HMMA.16816.F32 R24, R16, R20, R24; S1 {}", gap, other)));
    }
    return delays;
  };
  CHECK(behind("FFMA RZ, R0, RZ, RZ") == "000100000");
  CHECK(behind("FFMA RZ, R0, R2, RZ") == "432210000");
  CHECK(behind("FFMA R0, RZ, RZ, RZ") == "000000021");
  CHECK(behind("IMAD.WIDE RZ, RZ, RZ, RZ") == "654322222");
}

TEST_CASE("An HMMA that finds a port taken misses a whole run of reads") {
  CHECK(delay(kThreeEven + "S1 HMMA.16816.F32 R24, R16, R20, R24") == 2);
  CHECK(delay(kThreeEven + "S1 HMMA.1688.F32 R24, R16, R20, R24") == 4);
  CHECK(delay("S1 FFMA RZ, R0, R2, RZ; S1 HMMA.1688.F32 R24, R16, R20, R24") == 0);
}

}  // namespace
}  // namespace smsp::bench
